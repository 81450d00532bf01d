if(NOT WB_TOOLS)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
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
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/sound_modules.py ${WB_NVCC} modules.txt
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

set(python Python3::Interpreter -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME device.commands COMMAND test_device)
add_test(NAME device.programs COMMAND ${python} ${here}/test_programs.py --build ${tree} --nvcc ${WB_NVCC})
add_test(NAME device.queues COMMAND ${python} ${here}/../conformance/conformance.py check runtime asynchronous -j 1
         --build ${tree} --cache ${PROJECT_BINARY_DIR}/tests/programs --nvcc ${WB_NVCC})
set_tests_properties(device.commands device.programs device.queues PROPERTIES
  ENVIRONMENT "WB_VGPU_VECTORS=plain;OPENBLAS_NUM_THREADS=1;MODULES=${CMAKE_CURRENT_BINARY_DIR}/modules.txt")
# It runs the programs that those tests have compiled.
set_tests_properties(device.queues PROPERTIES DEPENDS conformance/avx2)

add_test(NAME device.layers COMMAND ${python} ${here}/test_layers.py
         $<TARGET_FILE:vgpu_common> $<TARGET_FILE:vgpu_device>)
add_test(NAME device.tampering COMMAND ${python} ${here}/test_tampering.py)
set_tests_properties(device.tampering PROPERTIES ENVIRONMENT
  "WB=$<TARGET_FILE:wb_command>;PYTHONPATH=${here}/../support:${here}/../cli")
