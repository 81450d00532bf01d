if(NOT WB_TOOLS)
  return()
endif()

add_custom_command(OUTPUT calls.o DEPENDS calls.cu
  COMMAND ${WB_NVCC} -O2 -g -arch=compute_75 -lineinfo -c ${CMAKE_CURRENT_SOURCE_DIR}/calls.cu -o calls.o)
add_executable(device_calls EXCLUDE_FROM_ALL calls.o)
set_target_properties(device_calls PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(device_calls PRIVATE vgpu_cudart13)
target_link_options(device_calls PRIVATE LINKER:--disable-new-dtags)
add_dependencies(device_calls vgpu)

add_benchmark(device COMMAND device_calls)
