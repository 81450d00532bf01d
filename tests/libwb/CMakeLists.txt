find_package(PNG REQUIRED)
find_package(Threads REQUIRED)

# The tests run against a second copy of the library, built under ASan and UBSan.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
get_target_property(sources wb_objects SOURCES)
add_library(wb_sanitized STATIC ${sources})
target_include_directories(wb_sanitized PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/libwb/include)
target_include_directories(wb_sanitized SYSTEM PRIVATE ${WB_FAST_FLOAT_INCLUDE})
target_compile_options(wb_sanitized PUBLIC -g -O0 ${sanitizers})
target_link_options(wb_sanitized PUBLIC ${sanitizers})
target_link_libraries(wb_sanitized PUBLIC PNG::PNG Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(libwb_test_support STATIC support.c)
target_link_libraries(libwb_test_support PUBLIC wb_sanitized PkgConfig::CMOCKA PkgConfig::CJSON)
foreach(name text_files binary_files writing compare journal)
  add_executable(libwb_test_${name} test_${name}.c)
  target_link_libraries(libwb_test_${name} PRIVATE libwb_test_support)
  add_test(NAME libwb.${name} COMMAND libwb_test_${name})
  list(APPEND test_targets libwb_test_${name})
endforeach()

set(programs ${CMAKE_CURRENT_BINARY_DIR}/programs)
function(add_program name source library)
  add_executable(libwb_${name} ${source})
  target_link_libraries(libwb_${name} PRIVATE ${library} Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(libwb_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${programs} CXX_STANDARD 11 CXX_EXTENSIONS OFF)
  set(test_targets ${test_targets} libwb_${name} PARENT_SCOPE)
endfunction()

configure_file(programs/forms.c forms.cpp COPYONLY)
add_program(lab programs/lab.c wb)
add_program(forms_c programs/forms.c wb_sanitized)
add_program(forms_cpp forms.cpp wb_sanitized)
add_program(forms_lean forms.cpp wb_sanitized)
target_compile_definitions(libwb_forms_lean PRIVATE WB_LEAN)

add_library(libwb_fake_driver SHARED programs/fake_driver.c)
set_target_properties(libwb_fake_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${programs})

# As a course's Makefile does it.
function(add_cuda_program name source)
  add_custom_command(OUTPUT ${programs}/${name} DEPENDS ${source} wb_shared
    COMMAND ${WB_NVCC} -std=c++11 -rdc=true -x cu ${ARGN} -I ${PROJECT_SOURCE_DIR}/libwb/include
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${programs}/${name}
            -L ${WB_CUDA_INCLUDE}/../lib -L $<TARGET_FILE_DIR:wb_shared> -lwb -ldl
            -Xlinker -rpath=$<TARGET_FILE_DIR:wb_shared>)
  add_custom_target(libwb_${name} ALL DEPENDS ${programs}/${name})
  set(test_targets ${test_targets} libwb_${name} PARENT_SCOPE)
endfunction()

if(WB_TOOLS)
  add_cuda_program(forms_cuda programs/forms.c -DWB_USE_CUDA)
  add_cuda_program(gpu_timers programs/gpu_timers.cu -DWB_LEAN)
  add_test(NAME libwb.gpu_timers COMMAND ${programs}/gpu_timers)
  set_tests_properties(libwb.gpu_timers PROPERTIES SKIP_RETURN_CODE 77)
  add_python_test(libwb.virtual_gpu test_virtual_gpu.py)
endif()

add_python_test(libwb.programs test_programs.py
  ENVIRONMENT WB_TEST_PROGRAMS=${programs} WB_LIBRARY=$<TARGET_FILE:wb_shared>)

# fuzz/run builds this with libFuzzer; compiling it here keeps it in step with the library.
add_library(libwb_fuzz OBJECT fuzz/fuzz.c)
target_link_libraries(libwb_fuzz PRIVATE wb_static PkgConfig::CJSON)

add_custom_target(libwb_tests DEPENDS ${test_targets} libwb_fake_driver libwb_fuzz)
