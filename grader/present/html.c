#include "present/html.h"

#include "present/style_sheet.h"

#include <stdarg.h>
#include <string.h>

void html_begin(FILE *out, const char *title, bool scripted) {
    html_print(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "img-src data:; style-src 'unsafe-inline'");
    fputs(scripted ? "; script-src 'unsafe-inline'" : "", out);
    html_print(out, "\">\n<title>%s</title>\n", title);
    fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", STYLE_SHEET);
}

void html_end(FILE *out) {
    fputs("</body>\n</html>\n", out);
}

static void print_escaped(FILE *out, const char *text) {
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(entities[found - special], out);
        else
            fputc(*text, out);
    }
}

void html_print(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            fputc(*format, out);
            continue;
        }
        char conversion[16];
        int length = 2 + (int)strspn(format + 1, ".0123456789");
        snprintf(conversion, sizeof conversion, "%.*s", length, format);
        format += length - 1;
        if (*format == 's')
            print_escaped(out, va_arg(arguments, const char *));
        else if (*format == 'd')
            fprintf(out, conversion, va_arg(arguments, int));
        else if (*format == '%')
            fputc('%', out);
        else
            fprintf(out, conversion, va_arg(arguments, double));
    }
    va_end(arguments);
}
