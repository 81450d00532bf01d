# Registers and device memory are read as whatever type an instruction names.
add_compile_options(-O2 -fno-strict-aliasing -fwrapv -fno-math-errno -ffp-contract=off
                    -ffunction-sections)

set(hot_sources exec/interpreter.c exec/pattern.c exec/ops/common.c
                check/access.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     base/*.c ptx/*.c exec/*.c check/*.c)
list(REMOVE_ITEM sources ${hot_sources})

add_library(wbvgpu STATIC ${sources})
target_include_directories(wbvgpu PUBLIC .)
target_link_libraries(wbvgpu PUBLIC PkgConfig::CJSON stdc++ m)
install(TARGETS wbvgpu DESTINATION lib)

# Compiles the hot code for one vector instruction set; exec/variants.c picks one at run time.
function(add_variant name)
  add_library(wbvgpu_${name} OBJECT ${hot_sources})
  target_include_directories(wbvgpu_${name} PRIVATE .)
  target_compile_definitions(wbvgpu_${name} PRIVATE VGPU_VARIANT=${name})
  target_compile_options(wbvgpu_${name} PRIVATE -O3 -fPIE -fno-trapping-math ${ARGN})
  target_sources(wbvgpu PRIVATE $<TARGET_OBJECTS:wbvgpu_${name}>)
endfunction()

add_variant(plain)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_variant(avx2 -march=x86-64-v3)
  add_variant(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

add_subdirectory(runtime)
