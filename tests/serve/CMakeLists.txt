if(NOT WB_TOOLS)
  return()
endif()

# Selenium is a package of the system's own Python.
foreach(subject guards work browser)
  add_test(NAME serve_${subject}
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${subject}.py)
  set_tests_properties(serve_${subject} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "WB=$<TARGET_FILE:wb_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
