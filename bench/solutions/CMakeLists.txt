if(WB_TOOLS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_benchmark(solutions
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/table.py
            ${PROJECT_BINARY_DIR}/wb ${PROJECT_SOURCE_DIR}/tests/solutions
    DEPENDS wb_command)
endif()
