# Gives wb::wb, the shared library, and wb::wb_static, which also needs libpng.
find_package(PNG QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/wb-targets.cmake)
