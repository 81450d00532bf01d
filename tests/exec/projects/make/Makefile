# As a course ships it: nvcc by its full path, cards that have gone, no PTX, and g++ for the link.
NVCC = $(CUDA_HOME)/bin/nvcc
TARGETS = -gencode arch=compute_35,code=sm_35 -gencode=arch=compute_61,code=sm_61

check: scale
	./scale $(COUNT)

scale: main.o scale.o
	g++ -o $@ $^ -L/opt/cuda-8.0/lib64 -lcudart

main.o: main.cpp
	g++ -O2 -I/opt/cuda-8.0/include -c $<

scale.o: scale.cu
	$(NVCC) -O2 $(TARGETS) -c $<
