if(NOT WB_TOOLS)
  return()
endif()

add_executable(editor_diagnostics test_diagnostics.c)
target_link_libraries(editor_diagnostics PRIVATE wb_grader PkgConfig::CMOCKA)
add_test(NAME editor_diagnostics COMMAND editor_diagnostics)

foreach(subject clangd tasks)
  add_test(NAME editor_${subject} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${subject}.py)
  set_tests_properties(editor_${subject} PROPERTIES ENVIRONMENT
    "WB=$<TARGET_FILE:wb_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
