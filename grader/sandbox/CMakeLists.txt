pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

add_library(wb_sandbox STATIC
  calls.c environment.c folder.c landlock.c limits.c processes.c refusals.c run.c run_count.c
  shortage.c start.c supervisor.c user.c)
target_include_directories(wb_sandbox PUBLIC ..)
target_link_libraries(wb_sandbox PRIVATE PkgConfig::SECCOMP)
# Not in lib/, which is for what students link.
set_target_properties(wb_sandbox PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wb_grader PUBLIC wb_sandbox)
