# Registers and device memory are read as whatever type an instruction names.
add_compile_options(-O2 -fno-strict-aliasing -fwrapv -fno-math-errno -ffp-contract=off)
# A tree of comparisons is predicted better than an indirect jump, in a virtual machine above all.
add_compile_options(-fno-jump-tables)
find_package(Threads REQUIRED)
pkg_check_modules(CBLAS REQUIRED openblas)
find_path(KISSFFT_INCLUDE kissfft/kissfft.hh REQUIRED)

# All that a program needs at run time: the device process and the client's libraries.
add_custom_target(vgpu)

add_library(vgpu_headers INTERFACE)
target_include_directories(vgpu_headers INTERFACE .)
target_include_directories(vgpu_headers SYSTEM INTERFACE ${WB_CUDA_INCLUDE} ${CBLAS_INCLUDE_DIRS}
  ${KISSFFT_INCLUDE})

# The toolkit's cuRAND is loaded at run time. wb names the one in use; by hand, it is this one.
find_library(WB_CURAND libcurand.so.10 HINTS ${WB_CUDA_ROOT} PATH_SUFFIXES lib64 lib)
target_compile_definitions(vgpu_headers INTERFACE VGPU_CURAND_PATH="${WB_CURAND}")

# What both sides are built from.
file(GLOB common_sources CONFIGURE_DEPENDS base/*.c protocol/*.c)
add_library(vgpu_common STATIC ${common_sources})
target_link_libraries(vgpu_common PUBLIC vgpu_headers)

# The interpreter, the checkers and the device, for the device process and for tests.
set(hot_sources exec/variant.c exec/pattern.c exec/ops/common.c exec/ops/products.c
  exec/ops/half_products.c exec/ops/whole_shuffles.c check/access.c check/dispatch.c)
list(TRANSFORM hot_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS ptx/*.c exec/*.c check/*.c batch/*.c device/*.c
  device/*.cpp)
file(GLOB server_sources CONFIGURE_DEPENDS device/server/*.c)
list(REMOVE_ITEM device_sources ${hot_sources} ${server_sources})
add_library(vgpu_device STATIC ${device_sources})
target_link_libraries(vgpu_device PUBLIC vgpu_common PkgConfig::CJSON Threads::Threads stdc++ m ${CMAKE_DL_LIBS})
set_target_properties(vgpu_common vgpu_device PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Compiles the hot code for one vector instruction set; exec/variants.c picks one at run time.
function(add_variant name)
  add_library(vgpu_${name} OBJECT ${hot_sources})
  target_include_directories(vgpu_${name} PRIVATE .)
  target_compile_definitions(vgpu_${name} PRIVATE VGPU_VARIANT=${name})
  target_compile_options(vgpu_${name} PRIVATE -O3 -fPIE -fno-trapping-math ${ARGN})
  # gcc would turn a move between registers into a memcpy, in halves of vectors and by the stack.
  target_compile_options(vgpu_${name} PRIVATE
                         $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
  target_sources(vgpu_device PRIVATE $<TARGET_OBJECTS:vgpu_${name}>)
endfunction()

# Packing an access's fields into vectors, for the sake of rare calls, slows every access.
set_source_files_properties(check/dispatch.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

add_variant(plain)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_variant(avx2 -march=x86-64-v3)
  add_variant(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

add_executable(vgpu_server ${server_sources})
target_link_libraries(vgpu_server PRIVATE vgpu_device Threads::Threads)
# It loads OpenBLAS by name, and under `wb grade` has no LD_LIBRARY_PATH to find it by.
set_target_properties(vgpu_server PROPERTIES
  OUTPUT_NAME device RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/wb
  BUILD_RPATH "${CBLAS_LIBRARY_DIRS}" INSTALL_RPATH "${CBLAS_LIBRARY_DIRS}"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS vgpu_server DESTINATION libexec/wb)
add_dependencies(vgpu vgpu_server)

add_subdirectory(client)
