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

  add_python_test(bench/mock_gpu test_mock_gpu.py
    ENVIRONMENT WB_CUDA_INCLUDE=${WB_CUDA_INCLUDE} MOCK_GPU=$<TARGET_FILE:mock_gpu>)
  add_python_test(bench/real_gpu test_real_gpu.py ENVIRONMENT WB_NVCC=${WB_NVCC})
  set_tests_properties(bench/real_gpu PROPERTIES RUN_SERIAL ON)
endif()
