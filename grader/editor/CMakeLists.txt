target_sources(wb_grader PRIVATE settings.c watch.c)

foreach(header nvcc_built_ins.h texture_fetch_functions.h curand_mtgp32_kernel.h)
  configure_file(headers/${header} ${PROJECT_BINARY_DIR}/share/wb/clangd/${header} COPYONLY)
endforeach()
install(DIRECTORY headers/ DESTINATION share/wb/clangd)
