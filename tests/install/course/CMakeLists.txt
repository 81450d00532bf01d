# A course's own project, which takes wb from an installed tree or from a git URL.
cmake_minimum_required(VERSION 3.22)
project(course C)

if(WB_URL)
  include(FetchContent)
  FetchContent_Declare(wb GIT_REPOSITORY ${WB_URL} GIT_TAG main)
  FetchContent_MakeAvailable(wb)
else()
  find_package(wb 0.1 REQUIRED)
endif()

add_executable(negate negate.c)
target_link_libraries(negate PRIVATE wb::wb)
