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
endforeach()

# -G makes every address generic and inlines nothing. These are the programs that it changes most.
add_test(NAME conformance/debug
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/conformance.py check -G -j 1
                 scheduling instructions/calls instructions/memory instructions/warp
                 --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
