if(WB_TOOLS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME findings
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_findings.py
                   --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
endif()
