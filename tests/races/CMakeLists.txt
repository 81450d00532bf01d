return() # until random_scripts.cu drives the checkers directly
if(NOT WB_TOOLS)
  return()
endif()

add_custom_command(OUTPUT random_scripts.o DEPENDS random_scripts.cu
  COMMAND ${WB_NVCC} -O2 -arch=compute_75 -code=compute_75 -lineinfo -Xfatbin -compress=false
          -I${PROJECT_SOURCE_DIR}/vgpu -c ${CMAKE_CURRENT_SOURCE_DIR}/random_scripts.cu
          -o random_scripts.o)
add_executable(random_scripts random_scripts.o)
set_target_properties(random_scripts PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(random_scripts PRIVATE wbvgpu)

# On a processor without them, the virtual GPU would quietly take narrower vectors.
set(needs_plain "")
set(needs_avx2 "avx2 fma bmi2")
set(needs_avx512 "avx512f avx512bw avx512cd avx512dq avx512vl")
foreach(vectors plain avx2 avx512)
  add_test(NAME races-${vectors} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/with-cpu-flags
           "${needs_${vectors}}" $<TARGET_FILE:random_scripts>)
  set_tests_properties(races-${vectors} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "WB_VGPU_QUIET=1;WB_VGPU_VECTORS=${vectors}")
endforeach()
