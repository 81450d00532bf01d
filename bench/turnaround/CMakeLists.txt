if(WB_TOOLS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_benchmark(turnaround
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/turnaround.py
            ${PROJECT_BINARY_DIR}/wb ${WB_NVCC} ${PROJECT_SOURCE_DIR}/tests/solutions
    DEPENDS wb_command)
endif()
