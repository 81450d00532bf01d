if(NOT WB_TOOLS)
  return()
endif()

foreach(subject guards work browser)
  add_python_test(serve_${subject} test_${subject}.py CACHED LONG)
endforeach()
