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

foreach(subject usage verdicts lineage sources standalone outputs released authoring page device
                several_files provided handing_out profiles nested toolchains)
  add_test(NAME cli_${subject} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${subject}.py)
  set_tests_properties(cli_${subject} PROPERTIES ENVIRONMENT
    "WB=$<TARGET_FILE:wb_command>;NVCC=${WB_NVCC};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;DRIVER=$<TARGET_FILE_DIR:cli_stand_in_driver>")
endforeach()
