if(NOT WB_TOOLS)
  return()
endif()

# These show the commands of wb on programs that other tests compile too.
set(cached_pages README authoring grading)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  set(cached "")
  if(name IN_LIST cached_pages)
    set(cached CACHED)
  endif()
  add_python_test(docs/${name} follow_page.py ${cached} ARGS ${page} ${PROJECT_BINARY_DIR} ${WB_NVCC})
endforeach()
add_python_test(docs/follow_page test_follow_page.py)
