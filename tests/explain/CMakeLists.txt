if(NOT WB_TOOLS)
  return()
endif()

add_executable(explain_ask ask.c)
target_link_libraries(explain_ask PRIVATE wb_grader)
# It finds the tree of wb's files from its own place, as wb does.
set_target_properties(explain_ask PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(explain_ask wb_command)

foreach(subject mistakes origins commands)
  add_python_test(explain_${subject} test_${subject}.py CACHED
    ENVIRONMENT ASK=$<TARGET_FILE:explain_ask>)
endforeach()
