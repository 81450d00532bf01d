// What would mend a build: a flag, or another file. It goes by the tools' wording, and so decides
// no status. Each function gives a message that the caller frees.
#pragma once

#include "compile/units.h"

char *advice_for_compiler(const Build *build, const Unit *failed, const Strings *missing_headers);
char *advice_for_linker(const Build *build, const Strings *undefined_symbols);
// For a program that built, and will not do what its author meant. "" if there is nothing to say.
char *advice_for_warnings(const Build *build, const Units *units);
