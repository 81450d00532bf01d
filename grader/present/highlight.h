// Colours CUDA source for the page.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Prints one line, escaped. `in_comment` carries a /* comment over to the next line.
void highlight_line(FILE *out, const char *line, bool *in_comment);
