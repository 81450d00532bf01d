# The kind of Makefile that courses hand out, written for the original libwb.
template.o: template.cu
	nvcc -std=c++11 -rdc=true -I $(WB)/include -c template.cu -o template.o

template: template.o
	nvcc -std=c++11 -o template template.o $(WB)/lib/libwb.so
