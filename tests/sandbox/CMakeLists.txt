if(NOT WB_TOOLS)
  return()
endif()

add_executable(sandbox_driver driver.c)
target_link_libraries(sandbox_driver PRIVATE wb_sandbox)
add_executable(sandbox_attempt attempt.c)
target_link_libraries(sandbox_attempt PRIVATE pthread)
target_include_directories(sandbox_attempt PRIVATE ${PROJECT_SOURCE_DIR}/grader)
add_executable(sandbox_companion companion.c)
target_include_directories(sandbox_companion PRIVATE ${PROJECT_SOURCE_DIR}/grader)
add_library(landlock_without_scopes MODULE landlock_without_scopes.c)
set_target_properties(landlock_without_scopes PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(without_landlock without_landlock.c)
target_link_libraries(without_landlock PRIVATE seccomp)

add_python_test(sandbox test_sandbox.py LONG ENVIRONMENT
  DRIVER=$<TARGET_FILE:sandbox_driver> ATTEMPT=$<TARGET_FILE:sandbox_attempt>
  COMPANION=$<TARGET_FILE:sandbox_companion> NO_SCOPES=$<TARGET_FILE:landlock_without_scopes>)
