pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)

# What the runtime and cuBLAS are compiled with.
add_library(vgpu_runtime_headers INTERFACE)
target_include_directories(vgpu_runtime_headers INTERFACE ..)
target_include_directories(vgpu_runtime_headers SYSTEM INTERFACE ${WB_CUDA_INCLUDE})
target_link_libraries(vgpu_runtime_headers INTERFACE PkgConfig::CJSON PkgConfig::LIBDW)

file(GLOB sources CONFIGURE_DEPENDS api/*.c core/*.c report/*.c)
add_library(vgpu_runtime OBJECT ${sources})
target_link_libraries(vgpu_runtime PRIVATE vgpu_runtime_headers)

set(stubs ${CMAKE_CURRENT_BINARY_DIR}/stubs.c)
add_custom_command(
  OUTPUT ${stubs}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:vgpu_runtime>"
          -DINCLUDE=${WB_CUDA_INCLUDE} -DOUTPUT=${stubs} -P ${CMAKE_CURRENT_SOURCE_DIR}/stubs.cmake
  DEPENDS vgpu_runtime $<TARGET_OBJECTS:vgpu_runtime> stubs.cmake
  VERBATIM)
add_library(vgpu_stubs OBJECT ${stubs})
target_include_directories(vgpu_stubs PRIVATE ..)
target_compile_options(vgpu_stubs PRIVATE -O0)

target_sources(wbvgpu PRIVATE $<TARGET_OBJECTS:vgpu_runtime> $<TARGET_OBJECTS:vgpu_stubs>)
target_link_libraries(wbvgpu PUBLIC PkgConfig::LIBDW)

file(GLOB blas_sources CONFIGURE_DEPENDS blas/*.c)
pkg_check_modules(CBLAS REQUIRED IMPORTED_TARGET openblas)
add_library(wbvblas STATIC ${blas_sources})
target_link_libraries(wbvblas PRIVATE vgpu_runtime_headers PUBLIC wbvgpu PkgConfig::CBLAS)
install(TARGETS wbvblas DESTINATION lib)
