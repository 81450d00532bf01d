if(NOT WB_TOOLS)
  return()
endif()

add_executable(test_class_gpus test_gpus.c)
target_link_libraries(test_class_gpus PRIVATE wb_grader PkgConfig::CMOCKA)
add_test(NAME class-gpus COMMAND test_class_gpus)

add_executable(place_scores place_scores.c)
target_link_libraries(place_scores PRIVATE wb_grader)

foreach(topic statuses intake matching own_fault gradebook resume reruns format_1 users_files
              confinement slurm gradescope term similar answers)
  add_test(NAME class-${topic} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(class-${topic} PROPERTIES ENVIRONMENT
    "WB=$<TARGET_FILE:wb_command>;NVCC=${WB_NVCC};WITHOUT_LANDLOCK=$<TARGET_FILE:without_landlock>;PLACE_SCORES=$<TARGET_FILE:place_scores>")
endforeach()
