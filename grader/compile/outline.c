#include "compile/outline.h"

#include "support/files.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_SOURCE = 4 << 20 };

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static void keep_ascii(char *bytes, size_t size) {
    char *end = bytes;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] && isascii(bytes[i]))
            *end++ = bytes[i];
    *end = '\0';
}

size_t outline_blank_length(const char *at) {
    if (text_starts_with(at, "//"))
        return strcspn(at, "\r\n");
    if (text_starts_with(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    return strspn(at, " \t\r\n\f\v");
}

size_t outline_token_length(const char *at) {
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at && at[length] != '\n')
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        return length + (at[length] == *at);
    }
    while (is_word_character(*at) && is_word_character(at[length]))
        length++;
    return length;
}

char *outline_read(const char *path) {
    size_t size;
    OWNED char *text = file_read(path, LARGEST_SOURCE, &size, &(Failure){0});
    if (!text)
        return text_copy("");
    keep_ascii(text, size);
    char *outline = text_copy(text), *end = outline;
    for (const char *at = text; *at;) {
        size_t length = outline_blank_length(at);
        if (!length) {
            if (end > outline && is_word_character(end[-1]) && is_word_character(*at))
                *end++ = ' ';
            length = outline_token_length(at);
            end = mempcpy(end, at, length);
        }
        at += length;
    }
    *end = '\0';
    return outline;
}

bool mentions_any_name(const char *path, const Strings *names) {
    OWNED char *outline = outline_read(path);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        for (const char *at = outline; *name && (at = strstr(at, name)); at++)
            if ((at == outline || !is_word_character(at[-1])) &&
                !is_word_character(at[strlen(name)]))
                return true;
    }
    return false;
}

bool defines_main(const char *path) {
    OWNED char *outline = outline_read(path);
    for (const char *at = outline; (at = strstr(at, "main(")); at++)
        if (at == outline || !is_word_character(at[-1]))
            return true;
    return false;
}

bool have_same_outline(const char *path, const char *other) {
    OWNED char *first = outline_read(path);
    OWNED char *second = outline_read(other);
    return strcmp(first, second) == 0;
}
