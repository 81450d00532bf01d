if(WB_TOOLS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  foreach(name tree fetch)
    add_test(NAME install/${name}
      COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(install/${name} PROPERTIES
      ENVIRONMENT "WB_BUILD=${PROJECT_BINARY_DIR};WB_NVCC=${WB_NVCC}")
  endforeach()
  add_test(NAME install/machines
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_machines.py)
  set_tests_properties(install/machines PROPERTIES ENVIRONMENT
    "WB=$<TARGET_FILE:wb_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;TOOLKIT=${WB_CUDA_ROOT};NO_SCOPES=$<TARGET_FILE:landlock_without_scopes>")
endif()

# So that the linter knows how to compile it.
add_library(install_course OBJECT EXCLUDE_FROM_ALL course/negate.c)
target_link_libraries(install_course PRIVATE wb::wb)
