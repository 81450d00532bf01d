// A quick look at a source without compiling it. Its outline is its ASCII code, without comments
// or needless spaces, and so is the same however an editor saved it.
#pragma once

#include "support/text.h"

// "" if the file cannot be read. The caller frees it.
char *outline_read(const char *path);

// The length of the comment or the white space that starts here, or 0.
size_t outline_blank_length(const char *at);
// The length of the word, the quoted literal or the single character that starts here.
size_t outline_token_length(const char *at);

// Whether the file's code has one of these identifiers.
bool mentions_any_name(const char *path, const Strings *names);
bool defines_main(const char *path);
bool have_same_outline(const char *path, const char *other);
