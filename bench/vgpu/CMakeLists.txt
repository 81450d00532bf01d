if(NOT WB_TOOLS)
  return()
endif()

add_custom_command(OUTPUT virtual_gpu.o DEPENDS virtual_gpu.cu kernels.cuh job.h
  COMMAND ${WB_NVCC} -arch=compute_75 -code=compute_75 -lineinfo -Xfatbin -compress=false
          -c ${CMAKE_CURRENT_SOURCE_DIR}/virtual_gpu.cu -o virtual_gpu.o)
add_executable(vgpu_speed EXCLUDE_FROM_ALL main.c workloads.c loops.c pocl.c virtual_gpu.o)
target_link_libraries(vgpu_speed PRIVATE vgpu_cudart13 stdc++ m)
target_link_options(vgpu_speed PRIVATE LINKER:--disable-new-dtags)
add_dependencies(vgpu_speed vgpu)
set_source_files_properties(loops.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  target_link_libraries(vgpu_speed PRIVATE OpenCL::OpenCL)
  target_compile_definitions(vgpu_speed PRIVATE WITH_OPENCL
                             KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/kernels.cuh")
endif()

add_benchmark(vgpu COMMAND vgpu_speed)
add_benchmark(estimate COMMAND vgpu_speed --estimate)
