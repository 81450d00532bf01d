if(NOT WB_TOOLS)
  return()
endif()

add_executable(test_class_gpus test_gpus.c)
target_link_libraries(test_class_gpus PRIVATE wb_grader PkgConfig::CMOCKA)
add_test(NAME class-gpus COMMAND test_class_gpus)

add_executable(place_scores place_scores.c)
target_link_libraries(place_scores PRIVATE wb_grader)

set(environment NVCC=${WB_NVCC} WITHOUT_LANDLOCK=$<TARGET_FILE:without_landlock>
  PLACE_SCORES=$<TARGET_FILE:place_scores>)
foreach(topic statuses intake matching own_fault gradebook resume reruns format_1 slurm term similar
              answers)
  add_python_test(class-${topic} test_${topic}.py CACHED ENVIRONMENT ${environment})
endforeach()
foreach(topic confinement gradescope users_files)
  add_python_test(class-${topic} test_${topic}.py ENVIRONMENT ${environment})
endforeach()
