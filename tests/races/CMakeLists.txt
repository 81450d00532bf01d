if(NOT WB_TOOLS)
  return()
endif()

add_library(races_rig OBJECT rig.c program.c)
target_link_libraries(races_rig PUBLIC vgpu_device)
foreach(name hoisting launches ordering patterns)
  add_executable(test_races_${name} test_${name}.c)
  target_link_libraries(test_races_${name} PRIVATE races_rig PkgConfig::CMOCKA)
endforeach()
add_test(NAME races/hoisting COMMAND test_races_hoisting)
add_test(NAME races/launches COMMAND test_races_launches)
add_test(NAME races/ordering COMMAND test_races_ordering)

# On a processor without them, the virtual GPU would quietly take narrower vectors.
set(needs_plain "")
set(needs_avx2 "avx2 fma bmi2")
set(needs_avx512 "avx512f avx512bw avx512cd avx512dq avx512vl")
foreach(vectors plain avx2 avx512)
  add_test(NAME races/${vectors} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/with-cpu-flags
           "${needs_${vectors}}" $<TARGET_FILE:test_races_patterns>)
  set_tests_properties(races/${vectors} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "WB_VGPU_VECTORS=${vectors}")
endforeach()
