if(NOT WB_TOOLS)
  return()
endif()

# The second set would take as long again, and is run by hand when the model changes.
add_python_test(estimate/judged test_judged.py
  ARGS ${program_options} ${CMAKE_CURRENT_SOURCE_DIR}/judged/first.txt)
add_python_test(estimate/model test_model.py ARGS ${program_options})
add_python_test(estimate/commands test_commands.py CACHED)
