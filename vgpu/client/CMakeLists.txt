# The client: libcudart, libcuda and the libraries under NVIDIA's names and symbol versions, in lib/wb.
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

file(GLOB runtime_sources CONFIGURE_DEPENDS api/*.c api/graphs/*.c core/*.c graphs/*.c driver/*.c report/*.c)
file(GLOB ordered_sources CONFIGURE_DEPENDS api/ordered/*.c)
file(GLOB blas_sources CONFIGURE_DEPENDS blas/*.c)
set(compiler_sources forward/cubin.c forward/toolkit_library.c)
add_custom_command(
  OUTPUT driver_versions.h
  COMMAND ${CMAKE_COMMAND} -DINCLUDE=${WB_CUDA_INCLUDE} -DOUTPUT=driver_versions.h
          -P ${CMAKE_CURRENT_SOURCE_DIR}/driver_versions.cmake
  DEPENDS driver_versions.cmake
  VERBATIM)
add_client_objects(vgpu_runtime ${runtime_sources} ${ordered_sources} ${compiler_sources}
  driver_versions.h)
target_include_directories(vgpu_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_client_objects(vgpu_per_thread ${ordered_sources})
target_compile_definitions(vgpu_per_thread PRIVATE VGPU_PER_THREAD)
add_client_objects(vgpu_blas ${blas_sources})

add_stubs(vgpu_runtime_stubs DEFINED_IN vgpu_runtime vgpu_per_thread
  HEADERS cuda.h cudaGL.h cuda_runtime_api.h cuda_*_interop.h cudaProfiler.h cusparse.h
          cusolver*.h cudnn*.h nccl.h nvml.h nvToolsExt*.h
  PREFIXES cuda cu cusparse cusolver cudnn nccl nvml nvtx)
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

  add_client_library(cublas ${major} library.map.in)
  target_link_libraries(vgpu_cublas${major} PRIVATE vgpu_blas vgpu_blas_stubs vgpu_cudart${major})
  set_target_properties(vgpu_cublas${major} PROPERTIES INSTALL_RPATH $ORIGIN)
  target_link_options(vgpu_cublas${major} PRIVATE LINKER:--disable-new-dtags)
endforeach()

# cuFFT and cuRAND. Their versions are not the toolkit's, so they name no runtime, and call whichever
# the program has.
function(add_math_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_client_objects(vgpu_${folder} ${sources})
  add_stubs(vgpu_${folder}_stubs DEFINED_IN vgpu_${folder} HEADERS ${name}.h ${name}Xt.h PREFIXES ${name})
  foreach(major IN LISTS ARGN)
    add_client_library(${name} ${major} library.map.in)
    target_link_libraries(vgpu_${name}${major} PRIVATE vgpu_${folder} vgpu_${folder}_stubs vgpu_common ${CMAKE_DL_LIBS})
  endforeach()
endfunction()

add_math_library(cufft fft 11 12)
add_math_library(curand random 10)

# Libraries that a program may need by name, and of which nothing runs: every call is `unsupported`.
# Under `wb exec` they load in place of NVIDIA's. MAJORS are those of CUDA 12's and 13's files.
add_client_objects(vgpu_stand_in forward/stand_in.c)
function(add_stand_in name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "MAJORS;HEADERS;PREFIXES")
  add_stubs(vgpu_${name}_stubs HEADERS ${given_HEADERS} PREFIXES ${given_PREFIXES})
  target_compile_definitions(vgpu_${name}_stubs PRIVATE VGPU_STAND_IN)
  foreach(major IN LISTS given_MAJORS)
    add_client_library(${name} ${major} library.map.in)
    target_link_libraries(vgpu_${name}${major} PRIVATE
      vgpu_${name}_stubs vgpu_stand_in ${CMAKE_DL_LIBS})
    set_target_properties(vgpu_${name}${major} PROPERTIES INSTALL_RPATH $ORIGIN)
  endforeach()
endfunction()

add_stand_in(cublasLt MAJORS 12 13 HEADERS cublasLt.h PREFIXES cublasLt)
add_stand_in(cudnn MAJORS 8 9 HEADERS cudnn*.h PREFIXES cudnn)
add_stand_in(cusolver MAJORS 11 12 HEADERS cusolver*.h PREFIXES cusolver)
add_stand_in(cusparse MAJORS 12 HEADERS cusparse.h PREFIXES cusparse)
add_stand_in(nccl MAJORS 2 HEADERS nccl.h PREFIXES nccl)

# Libraries whose functions jump to another's (forward/forward.h), which takes the optimizer.
function(add_forwarders name)
  add_stubs(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE VGPU_FORWARDS)
  target_compile_options(${name} PRIVATE -O1 -foptimize-sibling-calls -fno-sanitize=all)
endfunction()

add_forwarders(vgpu_cuda_forwarders HEADERS cuda.h cudaGL.h cudaProfiler.h PREFIXES cu)
add_client_library(cuda 1 forward/cuda.map.in forward/cuda.c)
target_link_libraries(vgpu_cuda1 PRIVATE vgpu_cuda_forwarders vgpu_headers ${CMAKE_DL_LIBS})
set_target_properties(vgpu_cuda1 PROPERTIES INSTALL_RPATH $ORIGIN)

add_client_objects(vgpu_nvrtc forward/nvrtc.c ${compiler_sources})
add_forwarders(vgpu_nvrtc_forwarders DEFINED_IN vgpu_nvrtc HEADERS nvrtc.h PREFIXES nvrtc)
foreach(major 12 13)
  add_client_library(nvrtc ${major} forward/nvrtc.map.in toolkit.c)
  target_compile_definitions(vgpu_nvrtc${major} PRIVATE VGPU_TOOLKIT_MAJOR=${major})
  target_link_libraries(vgpu_nvrtc${major} PRIVATE
    vgpu_nvrtc vgpu_nvrtc_forwarders vgpu_stand_in vgpu_common ${CMAKE_DL_LIBS})
  set_target_properties(vgpu_nvrtc${major} PROPERTIES INSTALL_RPATH $ORIGIN)
endforeach()
