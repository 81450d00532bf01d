if(NOT WB_TOOLS)
  return()
endif()

add_executable(sandbox_driver driver.c)
target_link_libraries(sandbox_driver PRIVATE wb_sandbox)
add_executable(sandbox_attempt attempt.c)
target_link_libraries(sandbox_attempt PRIVATE pthread)
add_executable(without_landlock without_landlock.c)
target_link_libraries(without_landlock PRIVATE seccomp)

add_test(NAME sandbox COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_sandbox.py)
set_tests_properties(sandbox PROPERTIES
  ENVIRONMENT "DRIVER=$<TARGET_FILE:sandbox_driver>;ATTEMPT=$<TARGET_FILE:sandbox_attempt>")
