if(NOT WB_TOOLS)
  return()
endif()

foreach(subject lesson handing_in)
  add_python_test(notebook_${subject} test_${subject}.py CACHED)
endforeach()
