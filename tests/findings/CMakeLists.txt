if(WB_TOOLS)
  add_python_test(findings test_findings.py LONG ARGS ${program_options})
endif()
