if(WB_TOOLS)
  add_benchmark(class
    COMMAND ${WB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/grading.py $<TARGET_FILE:wb_command> ${WB_NVCC}
    DEPENDS wb_command wb_assignments wb_static)
  add_benchmark(similar
    COMMAND ${WB_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/similar.py $<TARGET_FILE:wb_command> ${WB_NVCC}
    DEPENDS wb_command wb_assignments wb_static)
endif()
