if(NOT WB_TOOLS)
  return()
endif()

add_python_test(runtime test_runtime.py LONG ARGS ${program_options})
