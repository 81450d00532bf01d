# Writes OUTPUT: a stub for each function in the HEADERS (patterns, under INCLUDE) that OBJECTS do not
# define and whose name starts with one of the PREFIXES.
# A program then always links, and is told by name what the virtual GPU lacks.
cmake_minimum_required(VERSION 3.22)

if(OBJECTS)
  execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS} OUTPUT_VARIABLE symbols
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
string(REGEX MATCHALL "[A-Za-z0-9_]+\n" defined "${symbols}")
foreach(name IN LISTS defined)
  string(STRIP "${name}" name)
  set(seen_${name} TRUE)
endforeach()

list(TRANSFORM HEADERS PREPEND ${INCLUDE}/)
file(GLOB headers ${HEADERS})
list(JOIN PREFIXES "|" prefixes)
set(function "(${prefixes})[A-Z][A-Za-z0-9_]*")

set(stubs "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX REPLACE "_API_PTSZ\\(([A-Za-z0-9_]+)\\)" " \\1_ptsz(" text "${text}")
  string(REGEX REPLACE "_API_PTDS\\(([A-Za-z0-9_]+)\\)" " \\1_ptds(" text "${text}")
  # A declaration, or the versioned name that a macro puts in its place.
  string(REGEX MATCHALL "${function}( *\\(|_v[0-9])" mentions "${text}")
  foreach(mention IN LISTS mentions)
    string(REGEX REPLACE " *\\($" "" name "${mention}")
    if(NOT seen_${name})
      set(seen_${name} TRUE)
      string(REGEX REPLACE "_v[0-9]|_ptsz|_ptds" "" spelling ${name})
      string(APPEND stubs "STUB(${name}, \"${spelling}\")\n")
    endif()
  endforeach()
endforeach()

file(WRITE ${OUTPUT} "#include \"client/stub.h\"\n${stubs}")
