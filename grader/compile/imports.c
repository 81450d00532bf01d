#include "compile/imports.h"

#include "support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char IMPORTS_PRELUDE[] =
    "#if defined(__cplusplus) && !defined(WB_PLAIN_IMPORTS)\n"
    "#define WB_PLAIN_IMPORTS\n"
    "#pragma nv_diag_suppress expr_has_no_effect\n"
    "struct wbImported;\n"
    "struct wbPlain {};\n"
    "template <class wbT> struct wbIfImport {};\n"
    "template <> struct wbIfImport<wbImported> { typedef void *wbPointer; };\n"
    "template <class wbT>\n"
    "typename wbIfImport<wbT>::wbPointer operator,(wbPlain, const wbT &wbValue) {\n"
    "    return wbValue;\n"
    "}\n"
    "#endif\n";

enum { LONGEST_RAW_DELIMITER = 16 };

typedef struct {
    const char *start, *end;
} Token;

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *past(const char *text, const char *closing) {
    const char *found = strstr(text, closing);
    return found ? found + strlen(closing) : text + strlen(text);
}

static const char *skip_space_and_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\n\f\v\\");
        if (text[0] != '/' || (text[1] != '/' && text[1] != '*'))
            return text;
        text = past(text + 2, text[1] == '/' ? "\n" : "*/");
    }
}

static const char *end_of_literal(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != *quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

// R"delimiter(...)delimiter"
static const char *end_of_raw_string(const char *quote) {
    int length = 0;
    while (length < LONGEST_RAW_DELIMITER && quote[1 + length] && quote[1 + length] != '(')
        length++;
    OWNED char *closing = text_format(")%.*s\"", length, quote + 1);
    return past(quote + 1, closing);
}

// A word, a number, a literal or one other character. Empty at the end of the text.
static Token next_token(const char *text) {
    const char *start = skip_space_and_comments(text), *end = start;
    if (*start == '"' || *start == '\'')
        return (Token){start, end_of_literal(start)};
    if (!is_word_character(*start))
        return (Token){start, *start ? start + 1 : start};
    while (is_word_character(*end) || (*end == '\'' && isdigit((unsigned char)*start)))
        end++;
    return (Token){start, *end == '"' && end[-1] == 'R' ? end_of_raw_string(end) : end};
}

static bool is(Token token, const char *text) {
    size_t length = (size_t)(token.end - token.start);
    return strlen(text) == length && memcmp(token.start, text, length) == 0;
}

// How far the tokens so far have come through one of the two forms.
typedef enum {
    OUTSIDE,
    IN_CAST_TYPE,   // reinterpret_cast < ...
    BEFORE_OPERAND, // reinterpret_cast < ... >
    AFTER_AUTO,     // auto
    AUTO_POINTER,   // auto * name = ... , * other = ...
} Place;

char *imports_adapt(const char *text) {
    char *adapted = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&adapted, &size));
    Place place = OUTSIDE;
    int open_angles = 0;
    Token previous = {text, text};
    for (Token token; *(token = next_token(previous.end)).start; previous = token) {
        fwrite(previous.end, 1, (size_t)(token.start - previous.end), out);
        bool is_import = is(token, "wbImport") || is(token, "gpuTKImport");
        if (place == AUTO_POINTER && is_import && is(previous, "="))
            fputs("(void *)", out);
        fwrite(token.start, 1, (size_t)(token.end - token.start), out);
        if (place == BEFORE_OPERAND && is(token, "("))
            fputs(IMPORTS_MARK, out);

        if (is(token, "reinterpret_cast")) {
            place = IN_CAST_TYPE;
            open_angles = 0;
        } else if (place == IN_CAST_TYPE) {
            open_angles += is(token, "<") - is(token, ">");
            place = open_angles > 0 ? IN_CAST_TYPE : BEFORE_OPERAND;
        } else if (is(token, "auto") || (place == AFTER_AUTO && is(token, "const"))) {
            place = AFTER_AUTO;
        } else if (place == AFTER_AUTO && is(token, "*")) {
            place = AUTO_POINTER;
        } else if (place != AUTO_POINTER || is(token, ";") || is(token, "{")) {
            place = OUTSIDE;
        }
    }
    fputs(previous.end, out);
    fclose(out);
    return adapted;
}
