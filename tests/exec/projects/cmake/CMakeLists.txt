cmake_minimum_required(VERSION 3.18)
project(tables LANGUAGES CUDA)

add_library(table STATIC table.cu)
add_executable(lookup main.cu)
target_link_libraries(lookup PRIVATE table)
set_target_properties(table lookup PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 86-real CUDA_RUNTIME_LIBRARY Static)
