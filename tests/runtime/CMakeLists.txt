if(NOT WB_TOOLS)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME runtime
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_runtime.py
                 --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
