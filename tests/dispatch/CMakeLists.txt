if(NOT WB_TOOLS)
  return()
endif()

add_executable(test_dispatch main.c launch.c shared.c global.c gather_loops.c lockstep.c
  products.c ../races/rig.c)
target_link_libraries(test_dispatch PRIVATE vgpu_device PkgConfig::CMOCKA)

# The widest vectors that the processor has, and the two narrower kinds.
foreach(vectors plain avx2 widest)
  add_test(NAME dispatch/${vectors} COMMAND test_dispatch)
  set_tests_properties(dispatch/${vectors} PROPERTIES ENVIRONMENT "WB_VGPU_VECTORS=${vectors}")
endforeach()
