if(WB_TOOLS)
  add_benchmark(findings
    COMMAND ${WB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/findings.py ${PROJECT_BINARY_DIR}/wb
    DEPENDS wb_command)
endif()
