# Builds each assignment's generator, and lays the assignment out as wb finds it once installed.
add_library(wb_dataset_support STATIC
  support/dataset.c support/picture.c support/product.c support/random.c support/sum.c)
target_include_directories(wb_dataset_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(wb_dataset_support PUBLIC wb_static m PRIVATE PkgConfig::CJSON)

add_custom_target(wb_assignments ALL)
file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/skel/*/assignment.json)
foreach(description IN LISTS descriptions)
  cmake_path(GET description PARENT_PATH source)
  cmake_path(GET source FILENAME name)
  set(folder share/wb/assignments/${name})

  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${source}
    ${source}/skeleton.* ${source}/skeleton/* ${source}/*.[ch])
  set(patterns png jpg jpeg gif webp svg)
  list(TRANSFORM patterns PREPEND ${source}/*.)
  file(GLOB_RECURSE pictures RELATIVE ${source} ${patterns})
  foreach(file assignment.json README.md ${files} ${pictures})
    cmake_path(GET file PARENT_PATH inner_folder)
    configure_file(${source}/${file} ${PROJECT_BINARY_DIR}/${folder}/${file} COPYONLY)
    install(FILES ${source}/${file} DESTINATION ${folder}/${inner_folder})
  endforeach()

  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/generate.c)
    add_executable(wb_generate_${name} ${name}/generate.c)
    target_link_libraries(wb_generate_${name} PRIVATE wb_dataset_support)
    set_target_properties(wb_generate_${name} PROPERTIES
      OUTPUT_NAME generate RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    add_dependencies(wb_assignments wb_generate_${name})
    install(TARGETS wb_generate_${name} DESTINATION ${folder})
  endif()
endforeach()
