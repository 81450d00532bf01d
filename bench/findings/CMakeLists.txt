if(WB_TOOLS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_benchmark(findings
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/findings.py ${PROJECT_BINARY_DIR}/wb
    DEPENDS wb_command)
endif()
