target_sources(wb_grader PRIVATE build.c run.c toolchains.c)

# Each layer is linked into a student's program. The sandbox can read all of lib/.
set(folder lib/wb/offload)
foreach(toolchain opencl openacc)
  add_library(wb_${toolchain}_layer STATIC layer/${toolchain}.c layer/cuda.c layer/tally.c)
  target_include_directories(wb_${toolchain}_layer PRIVATE ..)
  set_target_properties(wb_${toolchain}_layer PROPERTIES
    OUTPUT_NAME ${toolchain} POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET default
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_dependencies(wb_command wb_${toolchain}_layer)
  install(TARGETS wb_${toolchain}_layer DESTINATION ${folder})
endforeach()
target_sources(wb_opencl_layer PRIVATE layer/buffers.c)
target_sources(wb_openacc_layer PRIVATE layer/outputs.c)

foreach(header accel.h CL/cl_version.h OpenCL/cl.h OpenCL/opencl.h)
  configure_file(include/${header} ${PROJECT_BINARY_DIR}/${folder}/include/${header} COPYONLY)
endforeach()
install(DIRECTORY include DESTINATION ${folder})
