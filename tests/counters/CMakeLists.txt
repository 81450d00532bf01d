if(WB_TOOLS)
  add_python_test(counters test_counters.py ARGS ${program_options})
endif()
