if(NOT WB_TOOLS)
  return()
endif()

foreach(subject projects adapter driver)
  add_python_test(exec/${subject} test_${subject}.py ENVIRONMENT WB_BUILD=${PROJECT_BINARY_DIR}
    WB_NVCC=${WB_NVCC} DRIVER=$<TARGET_FILE_DIR:cli_stand_in_driver>)
endforeach()

# So that the linter knows how to compile them.
add_library(exec_project OBJECT EXCLUDE_FROM_ALL projects/make/main.cpp projects/driver/main.cpp)
target_include_directories(exec_project SYSTEM PRIVATE ${WB_CUDA_INCLUDE})
