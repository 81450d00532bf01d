if(NOT WB_TOOLS)
  return()
endif()
find_package(Threads REQUIRED)
option(WB_FUZZ "Link fuzz_device with libFuzzer, as tests/device/fuzz does" OFF)

# The device's side once more, with sanitizers. Only the plain vector code is among what they check.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
set(sources "")
foreach(target vgpu_common vgpu_device vgpu_plain)
  get_target_property(more ${target} SOURCES)
  list(FILTER more EXCLUDE REGEX "vgpu_plain")
  list(APPEND sources ${more})
endforeach()
add_library(vgpu_sanitized STATIC ${sources})
set_target_properties(vgpu_sanitized PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(vgpu_sanitized PUBLIC -g1 -O0 ${sanitizers}
  PRIVATE -fno-strict-aliasing -fwrapv -ffp-contract=off)
target_link_options(vgpu_sanitized PUBLIC ${sanitizers})
target_link_libraries(vgpu_sanitized
  PUBLIC vgpu_headers PkgConfig::CJSON Threads::Threads stdc++ m ${CMAKE_DL_LIBS})

# A tree like wb's own, whose device process has them.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
get_target_property(server_sources vgpu_server SOURCES)
add_executable(sanitized_server ${server_sources})
target_link_libraries(sanitized_server PRIVATE vgpu_sanitized)
set_target_properties(sanitized_server PROPERTIES
  OUTPUT_NAME device RUNTIME_OUTPUT_DIRECTORY ${tree}/libexec/wb)
add_custom_target(sanitized_tree ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_BINARY_DIR}/lib/wb ${tree}/lib/wb
  DEPENDS vgpu sanitized_server)

add_library(device_test_client STATIC client.c damaged_commands.c damaged_ptx.c)
set_target_properties(device_test_client PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(device_test_client PUBLIC vgpu_sanitized)
add_custom_command(OUTPUT modules.txt DEPENDS sound_modules.py kernels.cu
  COMMAND ${WB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/sound_modules.py ${WB_NVCC} modules.txt
          ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
add_executable(test_device test_device.c modules.txt)
target_link_libraries(test_device PRIVATE device_test_client PkgConfig::CMOCKA)

if(WB_FUZZ)
  add_executable(fuzz_device fuzz.c)
  target_link_options(fuzz_device PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_device OBJECT fuzz.c)
endif()
target_link_libraries(fuzz_device PRIVATE device_test_client)

set(environment WB_VGPU_VECTORS=plain OPENBLAS_NUM_THREADS=1)
add_test(NAME device.commands COMMAND test_device)
set_tests_properties(device.commands PROPERTIES
  ENVIRONMENT "${environment};MODULES=${CMAKE_CURRENT_BINARY_DIR}/modules.txt")
add_python_test(device.programs test_programs.py
  ARGS --build ${tree} --nvcc ${WB_NVCC} ENVIRONMENT ${environment})
add_python_test(device.queues ../conformance/conformance.py ENVIRONMENT ${environment}
  ARGS check runtime asynchronous -j 1 --build ${tree} --nvcc ${WB_NVCC}
       --cache ${PROJECT_BINARY_DIR}/tests/programs)
# It runs the programs that those tests have compiled.
set_tests_properties(device.queues PROPERTIES DEPENDS conformance/avx2)

add_python_test(device.layers test_layers.py ARGS $<TARGET_FILE:vgpu_common> $<TARGET_FILE:vgpu_device>)
add_python_test(device.tampering test_tampering.py CACHED)
