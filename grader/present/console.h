// Colour, wrapping and progress for text output. Colour and progress appear only on a terminal.
#pragma once

#include "record/status.h"

#include <stdio.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_CYAN
} TextStyle;

TextStyle console_style_for(Status status);
void console_print(FILE *out, TextStyle style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Indented, and on a terminal wrapped at its width. Empty text prints nothing.
void console_paragraph(FILE *out, int indent, TextStyle style, const char *text);
// The last `most` lines of the text, indented and otherwise as they are.
void console_quote(FILE *out, int indent, const char *text, int most);

// Shows one line on stderr, until the next call.
void console_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void console_progress_clear(void);
