target_sources(wb_grader PRIVATE environment.c gather.c summary.c)

add_library(wb_exec_hook MODULE hook/hook.c)
target_include_directories(wb_exec_hook PRIVATE ..)
set_target_properties(wb_exec_hook PROPERTIES
  PREFIX "" OUTPUT_NAME exec-hook LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/wb)

add_executable(wb_exec_adapter
  adapter/main.c adapter/arguments.c adapter/host.c adapter/nvcc.c adapter/tool.c)
target_link_libraries(wb_exec_adapter PRIVATE wb_grader)
set_target_properties(wb_exec_adapter PROPERTIES
  OUTPUT_NAME exec-adapter RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/wb)

add_dependencies(wb_command wb_exec_hook wb_exec_adapter)
install(TARGETS wb_exec_hook wb_exec_adapter DESTINATION libexec/wb)
