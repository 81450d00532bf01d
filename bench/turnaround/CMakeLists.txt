if(WB_TOOLS)
  add_benchmark(turnaround
    COMMAND ${WB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/turnaround.py
            ${PROJECT_BINARY_DIR}/wb ${WB_NVCC} ${PROJECT_SOURCE_DIR}/tests/solutions
    DEPENDS wb_command)
endif()
