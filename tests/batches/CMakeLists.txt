if(NOT WB_TOOLS)
  return()
endif()

set(test_sources test_batches.c kernels.c programs.c)
add_executable(test_batches ${test_sources})
target_link_libraries(test_batches PRIVATE vgpu_device)
add_test(NAME batches/reports COMMAND test_batches 400)

add_executable(test_batch_parts test_parts.c)
target_link_libraries(test_batch_parts PRIVATE vgpu_device PkgConfig::CMOCKA)
add_test(NAME batches/parts COMMAND test_batch_parts)

# The device once more, with ThreadSanitizer. Only the plain vector code is among what it checks.
# Workers never parse or decode, so those parts come from the ordinary library.
set(sources "")
foreach(target vgpu_common vgpu_device vgpu_plain)
  get_target_property(more ${target} SOURCES)
  list(FILTER more INCLUDE REGEX "/(base|exec|check|batch|lineage)/|(arrivals|host_memory)\\.c")
  list(FILTER more EXCLUDE REGEX "/(decode|watch)/")
  list(APPEND sources ${more})
endforeach()
add_executable(test_batches_tsan ${test_sources} ${sources})
target_compile_options(test_batches_tsan PRIVATE -g1 -O0 -fsanitize=thread
                       -fno-strict-aliasing -fwrapv -ffp-contract=off)
target_link_options(test_batches_tsan PRIVATE -fsanitize=thread)
target_link_libraries(test_batches_tsan PRIVATE vgpu_device)
# ThreadSanitizer cannot find its place in memory where Linux randomises addresses widely.
add_test(NAME batches/thread_sanitizer
         COMMAND setarch --addr-no-randomize $<TARGET_FILE:test_batches_tsan> 16)
set_tests_properties(batches/thread_sanitizer PROPERTIES
  ENVIRONMENT "WB_VGPU_VECTORS=plain;TSAN_OPTIONS=halt_on_error=1")
