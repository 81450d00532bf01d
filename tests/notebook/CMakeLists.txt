if(NOT WB_TOOLS)
  return()
endif()

# nbclient is a package of the system's own Python.
foreach(subject lesson handing_in)
  add_test(NAME notebook_${subject}
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${subject}.py)
  set_tests_properties(notebook_${subject} PROPERTIES ENVIRONMENT
    "WB=$<TARGET_FILE:wb_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
