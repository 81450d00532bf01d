if(NOT WB_TOOLS)
  return()
endif()

add_executable(editor_diagnostics test_diagnostics.c)
target_link_libraries(editor_diagnostics PRIVATE wb_grader PkgConfig::CMOCKA)
add_test(NAME editor_diagnostics COMMAND editor_diagnostics)

add_python_test(editor_clangd test_clangd.py)
add_python_test(editor_tasks test_tasks.py CACHED)
