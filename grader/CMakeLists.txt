# Everything but main() is a library, so that unit tests can link it.
file(GLOB sources CONFIGURE_DEPENDS
  assignment/*.c commands/*.c compile/*.c judge/*.c present/*.c support/*.c)
add_library(wb_grader STATIC ${sources})
set_target_properties(wb_grader PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(wb_grader PUBLIC .)
target_compile_definitions(wb_grader PUBLIC WB_VERSION="${PROJECT_VERSION}" PRIVATE WB_BUILD_NVCC="${WB_NVCC}")
target_link_libraries(wb_grader PUBLIC PkgConfig::CJSON m)

foreach(part sandbox class bench)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
