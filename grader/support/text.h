// Strings on the heap. Running out of memory ends the process with status 2.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// `OWNED char *name = ...` is freed when it goes out of scope.
#define OWNED __attribute__((cleanup(free_owned)))
void free_owned(void *pointer_to_pointer);

// Returns the result of an allocation, which is then never NULL.
void *allocated(void *memory) __attribute__((returns_nonnull));

char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *text_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
char *text_copy(const char *text);
bool text_starts_with(const char *text, const char *start);
bool text_ends_with(const char *text, const char *end);
// Where the text starts, after the byte order mark that Windows programs put before UTF-8.
const char *text_skip_bom(const char *text);
// "s", or "" for a count of 1.
const char *text_plural(double count);
// The length of the first `count` lines, with their line feeds.
int text_lines_length(const char *text, int count);
// Whether a line of the text has a match of this extended regular expression.
bool text_matches(const char *text, const char *pattern);

// A copy that is valid UTF-8, with no control characters but tabs and line feeds.
char *text_printable(const char *bytes, size_t size);

// The word as a shell must be given it.
char *text_shell_word(const char *word);

// A growing, NULL-terminated list that owns its strings. Start with {0}.
typedef struct {
    char **items;
    size_t count;
} Strings;

#define OWNED_STRINGS __attribute__((cleanup(strings_free))) Strings
void strings_add(Strings *list, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Adds each of a NULL-terminated array, which may itself be NULL.
void strings_add_all(Strings *list, const char *const *items);
bool strings_contain(const Strings *list, const char *text);
char *strings_join(const Strings *list, const char *separator);
void strings_free(Strings *list);
