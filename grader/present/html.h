// What all of wb's pages share: the head, the style sheet and escaping.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// From the doctype to <body>. The page may load nothing, and runs no script unless `scripted`.
void html_begin(FILE *out, const char *title, bool scripted);
void html_end(FILE *out);

// Like fprintf, but every %s is escaped, so that it stays text in an element or a quoted
// attribute. It knows %s, %d, %%, and %g and %.Nf for doubles.
void html_print(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
