if(NOT WB_TOOLS)
  return()
endif()

file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/skel/*/assignment.json)
foreach(description IN LISTS descriptions)
  cmake_path(GET description PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_test(NAME course.verify.${name} COMMAND ${PROJECT_BINARY_DIR}/wb verify ${name})
  # It only remarks on a "work" that is more than the solution does.
  set_tests_properties(course.verify.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "formula too large"
    ENVIRONMENT_MODIFICATION ${with_quick_linker})
endforeach()

foreach(topic generators coverage)
  add_python_test(course.${topic} test_${topic}.py)
endforeach()
