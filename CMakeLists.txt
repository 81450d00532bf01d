cmake_minimum_required(VERSION 3.22)
project(wb VERSION 0.1.0 LANGUAGES C CXX)

# GNU C: the code uses the cleanup attribute, `?:` and vector types, so it needs gcc or clang.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(WB_TOOLS "Build the wb command and the virtual GPU, which need nvcc" ${PROJECT_IS_TOP_LEVEL})
option(WB_TESTS "Build the tests and benchmarks" OFF)
option(WB_WERROR "Treat compiler warnings as errors" OFF)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${WB_WERROR}>:-Werror>)

# The build tree has the installed tree's layout, so wb finds its files in one way.
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(WB_TOOLS)
  include(cmake/Toolkit.cmake)
endif()
if(WB_TOOLS OR WB_TESTS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
endif()

add_subdirectory(libwb)
if(WB_TOOLS)
  add_subdirectory(vgpu)
  add_subdirectory(datasets)
  add_subdirectory(grader)
endif()
add_subdirectory(packaging)
if(WB_TESTS)
  enable_testing()
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  # The system's own has the packages that bootstrap installs, and starts sooner than a pyenv shim.
  find_program(WB_PYTHON python3 HINTS /usr/bin REQUIRED)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
