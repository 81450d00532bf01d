if(NOT WB_TOOLS)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu)
foreach(source IN LISTS sources)
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE name)
  add_test(NAME conformance/${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/conformance.py check ${name}
                   --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
  list(APPEND earlier_tests conformance/${name})
endforeach()

# The narrower vector code, on the programs that those tests have compiled.
foreach(vectors plain avx2)
  add_test(NAME conformance/${vectors}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/conformance.py check -j 1
                   instructions scheduling --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
  set_tests_properties(conformance/${vectors} PROPERTIES ENVIRONMENT WB_VGPU_VECTORS=${vectors}
                       DEPENDS "${earlier_tests}")
  list(APPEND earlier_tests conformance/${vectors})
endforeach()

# -G makes every address generic and inlines nothing. These are the programs that it changes most.
add_test(NAME conformance/debug
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/conformance.py check -G -j 1
                 scheduling instructions/calls instructions/memory instructions/warp
                 --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
