if(WB_TOOLS)
  add_python_test(install/tree test_tree.py
    ENVIRONMENT WB_BUILD=${PROJECT_BINARY_DIR} WB_NVCC=${WB_NVCC})
  add_python_test(install/fetch test_fetch.py)
  add_python_test(install/machines test_machines.py LONG
    ENVIRONMENT TOOLKIT=${WB_CUDA_ROOT} NO_SCOPES=$<TARGET_FILE:landlock_without_scopes>)
endif()

# So that the linter knows how to compile it.
add_library(install_course OBJECT EXCLUDE_FROM_ALL course/negate.c)
target_link_libraries(install_course PRIVATE wb::wb)
