// Decides which file each #include of a staged program means.
#pragma once

#include "compile/stage.h"

#include <stdio.h>

// Writes a line of file `from`. An #include of one of the program's own files then names that
// file's copy, and the file is added to those staged.
void includes_write_line(Staged *staged, size_t from, const char *line, FILE *out);
// Writes an #include for each -include flag.
void includes_write_forced(Staged *staged, size_t from, FILE *out);
