# Finds nvcc (WB_NVCC), its headers (WB_CUDA_INCLUDE) and its toolkit's folder (WB_CUDA_ROOT).
# Without nvcc, only the library is built.
find_program(WB_NVCC nvcc HINTS ENV CUDA_HOME
  PATHS /usr/local/cuda ${PROJECT_SOURCE_DIR}/.toolkit PATH_SUFFIXES bin nvidia/cu13/bin)
if(NOT WB_NVCC)
  message(NOTICE "nvcc was not found: building the library alone. ./bootstrap build installs it.")
  set(WB_TOOLS OFF)
  return()
endif()

execute_process(COMMAND ${WB_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
if(NOT nvcc_banner MATCHES "release ([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS 12)
  message(FATAL_ERROR "${WB_NVCC} is not the nvcc of CUDA 12 or later. ./bootstrap build installs "
    "one; -DWB_NVCC=PATH names one; -DWB_TOOLS=OFF builds the library alone.")
endif()

execute_process(COMMAND ${WB_NVCC} --ptx -x cu /dev/null -o ${PROJECT_BINARY_DIR}/empty.ptx
  RESULT_VARIABLE nvcc_status ERROR_VARIABLE nvcc_errors)
if(NOT nvcc_status EQUAL 0)
  message(FATAL_ERROR "${WB_NVCC} cannot compile an empty program here. It may be older than this "
    "machine's g++ or C library. ./bootstrap build installs a newer one; -DWB_NVCC=PATH names one.\n"
    "${nvcc_errors}")
endif()

# The nvcc on PATH is often a wrapper script, so its own place says nothing about the toolkit's.
execute_process(COMMAND ${WB_NVCC} --dryrun -c probe.cu ERROR_VARIABLE nvcc_plan)
string(REGEX MATCH "_HERE_=([^\r\n]+)" _ "${nvcc_plan}")
get_filename_component(WB_CUDA_ROOT "${CMAKE_MATCH_1}/.." REALPATH)
unset(WB_CUDA_INCLUDE CACHE)
find_path(WB_CUDA_INCLUDE cuda_runtime_api.h HINTS ${WB_CUDA_ROOT}/include REQUIRED)
