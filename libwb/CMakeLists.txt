find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_path(WB_FAST_FLOAT_INCLUDE fast_float/fast_float.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(wb_objects OBJECT ${sources})
target_include_directories(wb_objects PRIVATE ${PROJECT_SOURCE_DIR} include)
target_include_directories(wb_objects SYSTEM PRIVATE ${WB_FAST_FLOAT_INCLUDE})
target_link_libraries(wb_objects PRIVATE PNG::PNG)
# libwb.so exports only what wb.h declares.
set_target_properties(wb_objects PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)

add_library(wb_shared SHARED $<TARGET_OBJECTS:wb_objects>)
add_library(wb_static STATIC $<TARGET_OBJECTS:wb_objects>)
foreach(library wb_shared wb_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME wb)
  target_link_libraries(${library} PRIVATE PNG::PNG Threads::Threads ${CMAKE_DL_LIBS} stdc++ m)
endforeach()

# Course Makefiles link libwb.so by its path and set no search path, which works only if it has no
# SONAME. CMake would then record a relative path within one build, so there wb links it by name.
set_target_properties(wb_shared PROPERTIES NO_SONAME ON)
add_library(wb INTERFACE)
add_library(wb::wb ALIAS wb)
add_dependencies(wb wb_shared)
target_link_directories(wb INTERFACE $<BUILD_INTERFACE:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}>)
target_link_libraries(wb INTERFACE $<BUILD_INTERFACE:-lwb> $<INSTALL_INTERFACE:wb::wb_shared>)

foreach(library wb wb_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
endforeach()
# The grader and the generators also use the inner headers, as "libwb/files.h".
target_include_directories(wb_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header IN LISTS headers)
  configure_file(${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()

install(TARGETS wb wb_shared wb_static EXPORT wb-targets
  LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
