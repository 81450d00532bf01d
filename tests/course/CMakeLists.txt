if(NOT WB_TOOLS)
  return()
endif()

file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/skel/*/assignment.json)
foreach(description IN LISTS descriptions)
  cmake_path(GET description PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_test(NAME course.verify.${name} COMMAND ${PROJECT_BINARY_DIR}/wb verify ${name})
endforeach()

foreach(topic generators coverage)
  add_python_test(course.${topic} test_${topic}.py)
endforeach()
