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

add_library(wb SHARED $<TARGET_OBJECTS:wb_objects>)
add_library(wb_static STATIC $<TARGET_OBJECTS:wb_objects>)
add_library(wb::wb ALIAS wb)
# Course Makefiles link libwb.so by its path and set no search path, so that path must be recorded.
set_target_properties(wb PROPERTIES NO_SONAME ON)
set_target_properties(wb_static PROPERTIES OUTPUT_NAME wb)
foreach(library wb wb_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${library} PRIVATE PNG::PNG Threads::Threads ${CMAKE_DL_LIBS} stdc++ m)
endforeach()
# The grader and the generators also use the inner headers, as "libwb/files.h".
target_include_directories(wb_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header IN LISTS headers)
  configure_file(${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()

install(TARGETS wb wb_static EXPORT wb-targets LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
