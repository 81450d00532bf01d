add_executable(libwb_bench_files files.c)
add_executable(libwb_bench_entries entries.c)
foreach(name files entries)
  target_link_libraries(libwb_bench_${name} PRIVATE wb)
  add_benchmark(libwb_${name} COMMAND libwb_bench_${name} DEPENDS libwb_bench_${name})
endforeach()

if(WB_TOOLS)
  add_benchmark(libwb_header COMMAND ${WB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/header.py
    ${WB_NVCC} ${PROJECT_SOURCE_DIR}/libwb/include)
endif()
