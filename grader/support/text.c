#include "support/text.h"

#include <locale.h>
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

void free_owned(void *pointer_to_pointer) {
    free(*(void **)pointer_to_pointer);
}

void *allocated(void *memory) {
    if (!memory) {
        fputs("wb: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

char *text_vformat(const char *format, va_list arguments) {
    char *text;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *text) {
    return allocated(strdup(text));
}

bool text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends_with(const char *text, const char *end) {
    size_t length = strlen(text), wanted = strlen(end);
    return length >= wanted && strcmp(text + length - wanted, end) == 0;
}

const char *text_skip_bom(const char *text) {
    static const char BOM[] = "\xef\xbb\xbf";
    return text_starts_with(text, BOM) ? text + strlen(BOM) : text;
}

const char *text_plural(double count) {
    return count == 1 ? "" : "s";
}

int text_lines_length(const char *text, int count) {
    const char *end = text;
    for (int line = 0; line < count && *end; line++) {
        end += strcspn(end, "\n");
        if (*end)
            end++;
    }
    return (int)(end - text);
}

static bool is_printable(wchar_t c) {
    return c == '\t' || c == '\n' || (c >= ' ' && c < 0x7f) ||
           (c >= 0xa0 && c <= 0x10ffff && c != 0xfffe && c != 0xffff);
}

static locale_t utf8;

static void load_utf8(void) {
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

char *text_printable(const char *bytes, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    locale_t previous = uselocale(utf8);
    char *text = allocated(malloc(3 * size + 1)), *end = text;
    for (size_t at = 0, width; at < size; at += width) {
        wchar_t c = 0;
        width = mbrtowc(&c, bytes + at, size - at, &(mbstate_t){0});
        if (width == 0 || width > size - at) { // a NUL, or not UTF-8
            width = 1;
            c = 0;
        }
        if (is_printable(c))
            end = mempcpy(end, bytes + at, width);
        else if (c != '\r')
            end = stpcpy(end, "\xef\xbf\xbd");
    }
    *end = '\0';
    uselocale(previous);
    return text;
}

bool text_matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

char *text_shell_word(const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@=";
    if (*word && !word[strspn(word, plain)])
        return text_copy(word);
    char *text = allocated(malloc(4 * strlen(word) + 3)), *end = stpcpy(text, "'");
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    stpcpy(end, "'");
    return text;
}

void strings_add(Strings *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    list->items = allocated(reallocarray(list->items, list->count + 2, sizeof *list->items));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strings_add_all(Strings *list, const char *const *items) {
    for (; items && *items; items++)
        strings_add(list, "%s", *items);
}

bool strings_contain(const Strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

char *strings_join(const Strings *list, const char *separator) {
    char *text;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "%s%s", i ? separator : "", list->items[i]);
    fclose(out);
    return allocated(text);
}

void strings_free(Strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (Strings){0};
}
