pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(wb_grader PRIVATE ${sources})
target_link_libraries(wb_grader PUBLIC PkgConfig::ARCHIVE)

# Gradescope builds wb from source, since its C library is older than most. That source has no
# tests/, where the reference solutions are.
set(kit ${PROJECT_BINARY_DIR}/share/wb/gradescope)
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/README.md)
list(APPEND parts CHANGELOG.md CMakeLists.txt LICENSE bootstrap pyproject.toml)
set(packed ${parts})
list(TRANSFORM packed PREPEND ${PROJECT_SOURCE_DIR}/)
foreach(folder cmake datasets docs grader libwb packaging skel vgpu)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
  list(APPEND parts ${folder})
  list(APPEND packed ${files})
endforeach()

configure_file(gradescope/setup.sh ${kit}/setup.sh COPYONLY)
configure_file(gradescope/run_autograder ${kit}/run_autograder COPYONLY)
add_custom_command(OUTPUT ${kit}/wb-source.tar.gz
  COMMAND ${CMAKE_COMMAND} -E tar czf ${kit}/wb-source.tar.gz -- ${parts}
  DEPENDS ${packed} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
add_custom_target(wb_gradescope_kit ALL DEPENDS ${kit}/wb-source.tar.gz)
install(DIRECTORY ${kit} DESTINATION share/wb USE_SOURCE_PERMISSIONS)
