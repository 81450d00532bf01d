// Colour, wrapping and progress for text output. Colour and progress appear only on a terminal.
#pragma once

#include "judge/status.h"

#include <stdio.h>

typedef enum { INK_PLAIN, INK_BOLD, INK_DIM, INK_RED, INK_GREEN, INK_YELLOW, INK_CYAN } Ink;

Ink ink_for(Status status);
void ink_print(FILE *out, Ink ink, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Indented, and on a terminal wrapped at its width. Empty text prints nothing.
void ink_paragraph(FILE *out, int indent, Ink ink, const char *text);
// The last `most` lines of the text, indented and otherwise as they are.
void ink_quote(FILE *out, int indent, const char *text, int most);

// Shows one line on stderr, until the next call.
void ink_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ink_progress_clear(void);
