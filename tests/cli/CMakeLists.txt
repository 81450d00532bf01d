if(NOT WB_TOOLS)
  return()
endif()

foreach(subject expression schema pattern report ending rules counters edit text)
  add_executable(cli_${subject} test_${subject}.c)
  target_link_libraries(cli_${subject} PRIVATE wb_grader PkgConfig::CMOCKA)
  add_test(NAME cli_${subject} COMMAND cli_${subject})
endforeach()

add_library(cli_stand_in_driver SHARED stand_in_driver.c)
set_target_properties(cli_stand_in_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)

foreach(subject usage verdicts lineage standalone outputs released authoring page device
                several_files provided handing_out profiles nested toolchains)
  add_python_test(cli_${subject} test_${subject}.py CACHED
    ENVIRONMENT DRIVER=$<TARGET_FILE_DIR:cli_stand_in_driver>)
endforeach()
add_python_test(cli_sources test_sources.py ENVIRONMENT NVCC=${WB_NVCC})
