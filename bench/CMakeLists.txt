# `cmake --build DIR --target bench` runs every benchmark, and bench-NAME runs one.
add_custom_target(bench)

# add_benchmark(NAME COMMAND args... [DEPENDS targets...])
function(add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 benchmark "" "" "COMMAND;DEPENDS")
  add_custom_target(bench-${name} COMMAND ${benchmark_COMMAND} DEPENDS ${benchmark_DEPENDS}
    COMMENT "Benchmark: ${name}" USES_TERMINAL VERBATIM)
  add_dependencies(bench bench-${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
