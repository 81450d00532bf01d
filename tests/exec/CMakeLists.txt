if(NOT WB_TOOLS)
  return()
endif()

foreach(subject projects adapter driver)
  add_test(NAME exec/${subject} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${subject}.py)
  set_tests_properties(exec/${subject} PROPERTIES ENVIRONMENT
    "WB=$<TARGET_FILE:wb_command>;WB_BUILD=${PROJECT_BINARY_DIR};WB_NVCC=${WB_NVCC};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;DRIVER=$<TARGET_FILE_DIR:cli_stand_in_driver>")
endforeach()

# So that the linter knows how to compile them.
add_library(exec_project OBJECT EXCLUDE_FROM_ALL projects/make/main.cpp projects/driver/main.cpp)
target_include_directories(exec_project SYSTEM PRIVATE ${WB_CUDA_INCLUDE})
