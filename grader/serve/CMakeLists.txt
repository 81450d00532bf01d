pkg_check_modules(SERVE_NEEDS REQUIRED IMPORTED_TARGET libmicrohttpd libcmark-gfm)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(wb_grader PRIVATE ${sources})
target_link_libraries(wb_grader PUBLIC PkgConfig::SERVE_NEEDS)

# The page works offline, so the scripts that it uses are copied beside its own.
set(assets ${PROJECT_BINARY_DIR}/share/wb/serve)
find_path(WB_CODEMIRROR lib/codemirror.js REQUIRED DOC "The folder of CodeMirror 5"
  PATHS /usr/share/javascript/codemirror /usr/share/nodejs/codemirror)
find_path(WB_JSDIFF dist/diff.js REQUIRED DOC "The folder of jsdiff" PATHS /usr/share/nodejs/diff)
foreach(part lib/codemirror.js lib/codemirror.css mode/clike/clike.js addon/edit/matchbrackets.js
             addon/comment/comment.js)
  cmake_path(GET part FILENAME name)
  configure_file(${WB_CODEMIRROR}/${part} ${assets}/vendor/${name} COPYONLY)
endforeach()
configure_file(${WB_JSDIFF}/dist/diff.js ${assets}/vendor/diff.js COPYONLY)
# Their licences ask that the notices go with every copy.
foreach(package libjs-codemirror node-diff)
  if(EXISTS /usr/share/doc/${package}/copyright)
    configure_file(/usr/share/doc/${package}/copyright ${assets}/vendor/${package}.copyright COPYONLY)
  endif()
endforeach()

file(GLOB own_assets CONFIGURE_DEPENDS page/* ../present/style.css)
foreach(asset IN LISTS own_assets)
  cmake_path(GET asset FILENAME name)
  add_custom_command(OUTPUT ${assets}/${name} DEPENDS ${asset}
    COMMAND ${CMAKE_COMMAND} -E copy ${asset} ${assets}/${name} VERBATIM)
  list(APPEND copies ${assets}/${name})
endforeach()
add_custom_target(wb_serve_page DEPENDS ${copies})
add_dependencies(wb_command wb_serve_page)
install(DIRECTORY ${assets} DESTINATION share/wb)
