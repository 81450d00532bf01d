if(WB_TOOLS)
  add_benchmark(solutions
    COMMAND ${WB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/table.py
            ${PROJECT_BINARY_DIR}/wb ${PROJECT_SOURCE_DIR}/tests/solutions
    DEPENDS wb_command)
endif()
