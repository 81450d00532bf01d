file(GLOB parser CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/vgpu/ptx/*.c)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

# ./fuzz builds fuzz.c with libFuzzer; compiling it here keeps it in step with the parser.
add_executable(test_ptx_parser test_parser.c fuzz.c ${parser} ${PROJECT_SOURCE_DIR}/vgpu/base/arena.c)
target_include_directories(test_ptx_parser PRIVATE ${PROJECT_SOURCE_DIR}/vgpu)
target_compile_options(test_ptx_parser PRIVATE -g -O0 ${sanitizers})
target_link_options(test_ptx_parser PRIVATE ${sanitizers})
target_link_libraries(test_ptx_parser PRIVATE PkgConfig::CMOCKA)
add_test(NAME ptx.parser COMMAND test_ptx_parser)
