if(NOT WB_TOOLS)
  return()
endif()

# The sandbox runs only a toolkit's own bin/nvcc, so the caching one gets a toolkit of links.
cmake_path(GET caching_nvcc PARENT_PATH bin)
cmake_path(GET bin PARENT_PATH toolkit)
file(REMOVE_RECURSE ${toolkit})
configure_file(caching-nvcc ${caching_nvcc} @ONLY)
file(GLOB parts RELATIVE ${WB_CUDA_ROOT}
  ${WB_CUDA_ROOT}/* ${WB_CUDA_ROOT}/bin/nvcc.profile ${WB_CUDA_ROOT}/../*-linux-gnu)
list(REMOVE_ITEM parts bin)
foreach(part IN LISTS parts)
  file(CREATE_LINK ${WB_CUDA_ROOT}/${part} ${toolkit}/${part} SYMBOLIC)
endforeach()
# The sandbox may read a toolkit's *-linux-gnu, and must be able to read the real bin/.
file(CREATE_LINK ${WB_CUDA_ROOT}/bin ${toolkit}/real-linux-gnu SYMBOLIC)

# Each run of the suite starts with an empty cache. The sandbox cannot add to it, so `wb doctor`
# puts in the trial program, which every `wb grade` compiles.
add_test(NAME compile_cache
  COMMAND sh -c [[rm -rf "$0" && mkdir "$0" && "$1" doctor]] ${bin}/cache $<TARGET_FILE:wb_command>)
set_tests_properties(compile_cache PROPERTIES
  FIXTURES_SETUP compile_cache ENVIRONMENT WB_NVCC=${caching_nvcc})
