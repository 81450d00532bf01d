if(WB_TOOLS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME counters
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_counters.py
                   --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
endif()
