# For the scripts that tests start by the name python3.
set(python_folder ${CMAKE_CURRENT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${python_folder})
file(CREATE_LINK ${WB_PYTHON} ${python_folder}/python3 SYMBOLIC)

# gold links in a third of the time. Tests that are not about building find it as `ld`.
set(quick_linker_folder ${CMAKE_CURRENT_BINARY_DIR}/quick_linker)
file(MAKE_DIRECTORY ${quick_linker_folder})
find_program(WB_GOLD ld.gold)
if(WB_GOLD)
  file(CREATE_LINK ${WB_GOLD} ${quick_linker_folder}/ld SYMBOLIC)
endif()
set(with_quick_linker PATH=path_list_prepend:${quick_linker_folder})

# add_python_test(NAME SCRIPT [ARGS words...] [ENVIRONMENT NAME=VALUE...] [CACHED] [LONG])
# The script finds the command in $WB, and is skipped if it exits with 77.
#   CACHED  wb compiles through support/caching-nvcc, and links with gold. Not for tests of
#           compiling or of confinement.
#   LONG    it starts early, so that no core is idle at the end of the suite.
function(add_python_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 given "CACHED;LONG" "" "ARGS;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${WB_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${given_ARGS})
  set(environment WB=${PROJECT_BINARY_DIR}/wb ${given_ENVIRONMENT}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/cli)
  set(paths PATH=path_list_prepend:${python_folder})
  if(given_CACHED)
    list(APPEND paths ${with_quick_linker})
    list(APPEND environment WB_NVCC=${caching_nvcc})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED compile_cache)
  endif()
  if(given_LONG)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}"
    ENVIRONMENT_MODIFICATION "${paths}")
endfunction()

# What the scripts that use conformance/programs.py must be told.
set(program_options --build ${PROJECT_BINARY_DIR} --nvcc ${WB_NVCC})
set(caching_nvcc ${CMAKE_CURRENT_BINARY_DIR}/support/toolkit/bin/nvcc)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
