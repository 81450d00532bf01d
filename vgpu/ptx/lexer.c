#include "ptx/lexer.h"

#include <stdbool.h>
#include <string.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c) {
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || c & 128;
}

static bool starts_with(const char *at, const char *end, const char pair[2]) {
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

static const char *skip_blanks(const char *at, const char *end, unsigned *line) {
    while (at < end) {
        if (starts_with(at, end, "//")) {
            const char *newline = memchr(at, '\n', end - at);
            at = newline ? newline : end;
        } else if (starts_with(at, end, "/*")) {
            for (at += 2; at < end && !starts_with(at, end, "*/"); at++)
                *line += *at == '\n';
            at = at < end ? at + 2 : end;
        } else if ((unsigned char)*at <= ' ') {
            *line += *at++ == '\n';
        } else {
            break;
        }
    }
    return at;
}

static const char *name_end(const char *at, const char *end, bool with_dots) {
    while (at < end) {
        if (starts_with(at, end, "::"))
            at += 2;
        else if (is_name_character(*at) || (with_dots && *at == '.'))
            at++;
        else
            break;
    }
    return at;
}

static const char *number_end(const char *start, const char *end) {
    const char *at = name_end(start, end, true);
    bool signed_exponent = memchr(start, '.', at - start) && (at[-1] | 32) == 'e' && at < end &&
                           (*at == '-' || *at == '+');
    return signed_exponent ? name_end(at + 1, end, false) : at;
}

static const char *string_end(const char *at, const char *end) {
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end ? at + 1 : end;
}

ptx_token vgpu_ptx_next_token(ptx_token previous, const char *end) {
    ptx_token token = {.line = previous.line};
    const char *at = skip_blanks(previous.text + previous.length, end, &token.line);
    token.text = at;
    if (at == end)
        return token;
    if (is_digit(*at)) {
        token.kind = TOKEN_NUMBER;
        at = number_end(at, end);
    } else if (is_name_character(*at) || *at == '%') {
        token.kind = TOKEN_WORD;
        at = name_end(at + 1, end, true);
    } else if (*at == '.') {
        token.kind = TOKEN_DIRECTIVE;
        at = name_end(at + 1, end, false);
    } else if (*at == '"') {
        token.kind = TOKEN_STRING;
        at = string_end(at + 1, end);
    } else {
        token.kind = TOKEN_MARK;
        at++;
    }
    token.length = at - token.text;
    return token;
}
