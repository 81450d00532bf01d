if(NOT WB_TOOLS)
  return()
endif()

add_executable(bench_times_test times_test.c)
target_link_libraries(bench_times_test PRIVATE wb_grader PkgConfig::CMOCKA)
add_test(NAME bench/times COMMAND bench_times_test)

if(WB_CUPTI_INCLUDE)
  add_library(mock_gpu SHARED mock/gpu.c)
  target_include_directories(mock_gpu SYSTEM PRIVATE ${WB_CUPTI_INCLUDE} ${WB_CUDA_INCLUDE})
  set_target_properties(mock_gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(environment WB=$<TARGET_FILE:wb_command> WB_NVCC=${WB_NVCC}
    WB_CUDA_INCLUDE=${WB_CUDA_INCLUDE} MOCK_GPU=$<TARGET_FILE:mock_gpu>)
  foreach(name mock_gpu real_gpu)
    add_test(NAME bench/${name}
      COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(bench/${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
  endforeach()
  set_tests_properties(bench/real_gpu PROPERTIES RUN_SERIAL ON)
endif()
