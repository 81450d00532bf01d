#include "present/console.h"

#include "support/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { NARROWEST = 40, WIDEST = 110 };

static bool is_terminal(FILE *out) {
    return isatty(fileno(out)) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

TextStyle console_style_for(Status status) {
    if (status == STATUS_PASSED)
        return STYLE_GREEN;
    if (status == STATUS_SKIPPED)
        return STYLE_DIM;
    return status_is_ours(status) || status_has_right_answer(status) ? STYLE_YELLOW : STYLE_RED;
}

void console_print(FILE *out, TextStyle style, const char *format, ...) {
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",     [STYLE_DIM] = "2",       [STYLE_RED] = "1;31",
        [STYLE_GREEN] = "1;32", [STYLE_YELLOW] = "1;33", [STYLE_CYAN] = "36"};
    bool coloured = style != STYLE_PLAIN && is_terminal(out) && !*(getenv("NO_COLOR") ?: "");
    if (coloured)
        fprintf(out, "\033[%sm", codes[style]);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    if (coloured)
        fputs("\033[0m", out);
}

static int width_of(FILE *out) {
    struct winsize size;
    if (!is_terminal(out) || ioctl(fileno(out), TIOCGWINSZ, &size) != 0 || size.ws_col < NARROWEST)
        return INT_MAX;
    return size.ws_col < WIDEST ? size.ws_col : WIDEST;
}

void console_paragraph(FILE *out, int indent, TextStyle style, const char *text) {
    size_t room = (size_t)(width_of(out) - indent - 1);
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *space = length > room ? memrchr(text, ' ', room) : NULL;
        length = space ? (size_t)(space - text) : length;
        console_print(out, style, "%*s%.*s", indent, "", (int)length, text);
        fputc('\n', out);
        text += length + (text[length] != '\0');
    }
}

void console_quote(FILE *out, int indent, const char *text, int most) {
    int lines = 0;
    for (const char *at = text; *at; at++)
        lines += *at == '\n' || !at[1];
    if (lines > most)
        console_print(out, STYLE_DIM, "%*s[%d earlier lines]\n", indent, "", lines - most);
    for (; *text; lines--) {
        int length = (int)strcspn(text, "\n");
        if (lines <= most)
            fprintf(out, "%*s%.*s\n", length ? indent : 0, "", length, text);
        text += length + (text[length] != '\0');
    }
}

void console_progress(const char *format, ...) {
    if (!is_terminal(stderr))
        return;
    va_list arguments;
    va_start(arguments, format);
    OWNED char *text = text_vformat(format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "\r\033[K%s", text);
}

void console_progress_clear(void) {
    console_progress("%s", "");
}
