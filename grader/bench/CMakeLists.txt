target_sources(wb_grader PRIVATE command.c contest.c estimate.c leaderboard.c peak.c spread.c stopwatch.c
  timing_json.c trace.c)
target_link_libraries(wb_grader PUBLIC stdc++)

foreach(program copy.cu gemm.cu)
  configure_file(peak/${program} ${PROJECT_BINARY_DIR}/share/wb/peak/${program} COPYONLY)
endforeach()
install(DIRECTORY peak DESTINATION share/wb)

unset(WB_CUPTI_INCLUDE CACHE)
find_path(WB_CUPTI_INCLUDE cupti_activity.h
  HINTS ${WB_CUDA_INCLUDE} ${WB_CUDA_ROOT}/extras/CUPTI/include)
if(WB_CUPTI_INCLUDE)
  add_library(wbtrace MODULE tracer.c)
  target_include_directories(wbtrace SYSTEM PRIVATE ${WB_CUPTI_INCLUDE} ${WB_CUDA_INCLUDE})
  target_link_libraries(wbtrace PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(wb_grader wbtrace)
  install(TARGETS wbtrace DESTINATION lib)
else()
  message(NOTICE "CUPTI was not found: wb is built without timing on a real GPU.")
endif()
