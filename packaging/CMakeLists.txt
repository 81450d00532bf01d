# What an installed tree has besides each part's own files, and the packages made of it.
include(CMakePackageConfigHelpers)

configure_file(wb.pc.in wb.pc @ONLY)
write_basic_package_version_file(wb-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wb.pc DESTINATION lib/pkgconfig)
install(FILES wb-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/wb-config-version.cmake
  DESTINATION lib/cmake/wb)
install(EXPORT wb-targets NAMESPACE wb:: DESTINATION lib/cmake/wb)
install(FILES ../LICENSE DESTINATION share/doc/wb RENAME copyright)

if(WB_TOOLS)
  configure_file(install-nvcc ${PROJECT_BINARY_DIR}/libexec/wb/install-nvcc COPYONLY)
  configure_file(../pyproject.toml ${PROJECT_BINARY_DIR}/libexec/wb/pyproject.toml COPYONLY)
  install(PROGRAMS install-nvcc DESTINATION libexec/wb)
  install(FILES ../pyproject.toml DESTINATION libexec/wb) # install-nvcc takes its versions from it

  add_custom_command(OUTPUT wb.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual $<TARGET_FILE:wb_command> wb.1
    DEPENDS make-manual wb_command VERBATIM)
  add_custom_target(wb_manual ALL DEPENDS wb.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wb.1 DESTINATION share/man/man1)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME wb)
  install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/wb)
  install(DIRECTORY ../docs DESTINATION share/doc/wb)
  install(FILES ../examples/first-lesson.ipynb ../examples/classroom.yml
          DESTINATION share/doc/wb/examples OPTIONAL)
endif()

# pip is building a wheel (see pyproject.toml), whose tree is site-packages/wb/tree.
if(SKBUILD)
  if(NOT WB_TOOLS)
    message(FATAL_ERROR "The wheel needs nvcc, which pip should have brought.")
  endif()
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/grader/compile/machine.c TARGET_DIRECTORY wb_grader
    PROPERTY COMPILE_OPTIONS -UWB_BUILD_NVCC "-DWB_BUILD_NVCC=\"../../nvidia/cu13/bin/nvcc\"")
  # auditwheel brings the libraries that are linked. The device loads this one by name.
  find_library(WB_OPENBLAS libopenblas.so.0 HINTS ${CBLAS_LIBRARY_DIRS} REQUIRED)
  file(REAL_PATH ${WB_OPENBLAS} openblas)
  install(FILES ${openblas} DESTINATION lib RENAME libopenblas.so.0)
  set_target_properties(vgpu_server PROPERTIES INSTALL_RPATH $ORIGIN/../../lib)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_PACKAGE_CONTACT "the wb authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Learn, teach and grade CUDA, with or without a GPU")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A course of CUDA assignments, a virtual GPU that finds
mistakes at their source lines, and a sandboxed grader.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION education)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # wb links students' programs against libpng, and the virtual GPU loads OpenBLAS by name.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libopenblas0, libpng-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-pip, tzdata, similarity-tester")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd, ocl-icd-opencl-dev")
  include(CPack)
endif()
