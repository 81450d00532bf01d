if(NOT WB_TOOLS)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(options --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})

# The second set would take as long again, and is run by hand when the model changes.
add_test(NAME estimate/judged
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_judged.py ${options}
          ${CMAKE_CURRENT_SOURCE_DIR}/judged/first.txt)
add_test(NAME estimate/model
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_model.py ${options})
add_test(NAME estimate/commands
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py)
set_tests_properties(estimate/commands PROPERTIES ENVIRONMENT
  "WB=$<TARGET_FILE:wb_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
