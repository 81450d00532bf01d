find_package(PNG REQUIRED)
find_package(Threads REQUIRED)

# The page's style sheet is compiled in.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS present/style.css)
file(READ present/style.css style_sheet_bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," style_sheet_bytes "${style_sheet_bytes}")
configure_file(present/style_sheet.h.in present/style_sheet.h @ONLY)

# Everything but main() is a library, so that unit tests can link it.
file(GLOB sources CONFIGURE_DEPENDS
  assignment/*.c commands/*.c compile/*.c judge/*.c present/*.c record/*.c support/*.c verify/*.c)
# Programs are compiled for the cards that the virtual GPU can pose as. wb counts cores as it does.
add_library(wb_grader STATIC ${sources} ../vgpu/protocol/profiles.c ../vgpu/base/cores.c)
set_target_properties(wb_grader PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(wb_grader PUBLIC . ../vgpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(wb_grader
  PUBLIC WB_VERSION="${PROJECT_VERSION}"
  PRIVATE WB_BUILD_NVCC="${WB_NVCC}" )
target_link_libraries(wb_grader PUBLIC wb_static PkgConfig::CJSON PNG::PNG Threads::Threads m)

add_executable(wb_gpu_probe probe/gpu_probe.c)
set_target_properties(wb_gpu_probe PROPERTIES
  OUTPUT_NAME gpu-probe RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/wb)
target_link_libraries(wb_gpu_probe PRIVATE ${CMAKE_DL_LIBS})

add_executable(wb_command main.c)
set_target_properties(wb_command PROPERTIES
  OUTPUT_NAME wb RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(wb_command PRIVATE wb_grader)
add_dependencies(wb_command wb_gpu_probe vgpu)

install(TARGETS wb_command DESTINATION bin)
install(TARGETS wb_gpu_probe DESTINATION libexec/wb)

# For `wb verify NAME` in a build tree. These are never installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reference)
foreach(part solutions mistakes)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tests/${part} ${PROJECT_BINARY_DIR}/reference/${part} SYMBOLIC)
endforeach()

foreach(part sandbox class bench exec serve editor offload)
  add_subdirectory(${part})
endforeach()
