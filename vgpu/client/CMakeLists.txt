# The client: libcudart and libcublas under NVIDIA's names and symbol versions, in lib/wb.
pkg_check_modules(CLIENT_NEEDS REQUIRED IMPORTED_TARGET libdw libelf libzstd liblz4)

function(add_client_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE vgpu_headers PkgConfig::CLIENT_NEEDS)
  # malloc and the signal handlers use thread-local variables, which must therefore not need malloc.
  target_compile_options(${name} PRIVATE -ftls-model=initial-exec)
endfunction()

# Stubs for what the HEADERS declare and the DEFINED_IN targets lack.
function(add_stubs name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "DEFINED_IN;HEADERS;PREFIXES")
  list(TRANSFORM given_DEFINED_IN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(
    OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${objects}" -DINCLUDE=${WB_CUDA_INCLUDE}
            "-DHEADERS=${given_HEADERS}" "-DPREFIXES=${given_PREFIXES}" -DOUTPUT=${name}.c
            -P ${CMAKE_CURRENT_SOURCE_DIR}/stubs.cmake
    DEPENDS ${given_DEFINED_IN} ${objects} stubs.cmake
    VERBATIM)
  add_client_objects(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  target_compile_options(${name} PRIVATE -O0)
endfunction()

file(GLOB runtime_sources CONFIGURE_DEPENDS api/*.c core/*.c report/*.c)
file(GLOB ordered_sources CONFIGURE_DEPENDS api/ordered/*.c)
file(GLOB blas_sources CONFIGURE_DEPENDS blas/*.c)
add_client_objects(vgpu_runtime ${runtime_sources} ${ordered_sources})
add_client_objects(vgpu_per_thread ${ordered_sources})
target_compile_definitions(vgpu_per_thread PRIVATE VGPU_PER_THREAD)
add_client_objects(vgpu_blas ${blas_sources})

add_stubs(vgpu_runtime_stubs DEFINED_IN vgpu_runtime vgpu_per_thread
  HEADERS cuda.h cuda_runtime_api.h cuda_*_interop.h cudaProfiler.h cufft*.h curand.h cusparse.h
          cusolver*.h cudnn*.h nccl.h nvrtc.h nvml.h nvToolsExt*.h
  PREFIXES cuda cu cufft curand cusparse cusolver cudnn nccl nvrtc nvml nvtx)
add_stubs(vgpu_blas_stubs DEFINED_IN vgpu_blas HEADERS cublas*.h PREFIXES cublas)

# NVIDIA's libraries give every symbol a version, which is the library's own file name.
function(add_client_library name major exports)
  set(soname lib${name}.so.${major})
  set(target vgpu_${name}${major})
  configure_file(${exports} ${soname}.map @ONLY)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wb
    SUFFIX .so.${major} NO_SONAME ON BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH_USE_LINK_PATH ON
    LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${soname}.map)
  # It has exit and signal handlers, and so must stay loaded.
  target_link_options(${target} PRIVATE LINKER:-soname,${soname},-z,nodelete
    LINKER:--version-script,${CMAKE_CURRENT_BINARY_DIR}/${soname}.map)
  install(TARGETS ${target} DESTINATION lib/wb)
  add_dependencies(vgpu ${target})
endfunction()

foreach(major 12 13)
  add_client_library(cudart ${major} cudart.map.in toolkit.c)
  target_compile_definitions(vgpu_cudart${major} PRIVATE VGPU_TOOLKIT_MAJOR=${major})
  target_link_libraries(vgpu_cudart${major} PRIVATE vgpu_runtime vgpu_per_thread vgpu_runtime_stubs
    vgpu_common vgpu_headers PkgConfig::CLIENT_NEEDS Threads::Threads ${CMAKE_DL_LIBS})

  add_client_library(cublas ${major} cublas.map.in)
  target_link_libraries(vgpu_cublas${major} PRIVATE vgpu_blas vgpu_blas_stubs vgpu_cudart${major})
  set_target_properties(vgpu_cublas${major} PROPERTIES INSTALL_RPATH $ORIGIN)
  target_link_options(vgpu_cublas${major} PRIVATE LINKER:--disable-new-dtags)
endforeach()
