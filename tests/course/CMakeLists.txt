if(NOT WB_TOOLS)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/skel/*/assignment.json)
foreach(description IN LISTS descriptions)
  cmake_path(GET description PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_test(NAME course.verify.${name} COMMAND ${PROJECT_BINARY_DIR}/wb verify ${name})
endforeach()

foreach(topic generators coverage)
  add_test(NAME course.${topic}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(course.${topic} PROPERTIES ENVIRONMENT WB=${PROJECT_BINARY_DIR}/wb)
endforeach()
