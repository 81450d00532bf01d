if(NOT WB_TOOLS)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu)
foreach(source IN LISTS sources)
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE name)
  add_python_test(conformance/${name} conformance.py ARGS check ${name} ${program_options})
  list(APPEND earlier_tests conformance/${name})
endforeach()

# The narrower vector code, on the programs that those tests have compiled.
foreach(vectors plain avx2)
  add_python_test(conformance/${vectors} conformance.py
    ARGS check -j 1 instructions scheduling ${program_options} ENVIRONMENT WB_VGPU_VECTORS=${vectors})
  set_tests_properties(conformance/${vectors} PROPERTIES DEPENDS "${earlier_tests}")
  list(APPEND earlier_tests conformance/${vectors})
endforeach()

# -G makes every address generic and inlines nothing. These are the programs that it changes most.
add_python_test(conformance/debug conformance.py
  ARGS check -G -j 1 scheduling instructions/calls instructions/memory instructions/warp
       ${program_options})
