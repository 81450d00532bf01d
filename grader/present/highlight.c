#include "present/highlight.h"

#include "present/html.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char KEYWORDS[] =
    " auto bool break case char class const constexpr continue default delete do double else enum"
    " extern false float for if inline int long namespace new nullptr return short signed size_t"
    " sizeof static struct switch template true typedef typename unsigned using void volatile "
    "while ";
static const char BUILT_INS[] = " blockDim blockIdx dim3 gridDim threadIdx warpSize ";

static size_t word_length(const char *text, bool number) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (number && text[length] == '.'))
        length++;
    return length;
}

static size_t string_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != text[0])
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != '\0');
}

static const char *word_class(const char *text, size_t length) {
    OWNED char *word = text_format(" %.*s ", (int)length, text);
    if (text_starts_with(text, "__") || strstr(BUILT_INS, word))
        return "cuda";
    return strstr(KEYWORDS, word) ? "keyword" : NULL;
}

typedef struct {
    size_t length;
    const char *style; // its class, or NULL
} Token;

// The token at the start of `text`.
static Token next_token(const char *text, bool *in_comment) {
    if (*in_comment || text_starts_with(text, "/*")) {
        const char *end = strstr(text + (*in_comment ? 0 : 2), "*/");
        *in_comment = !end;
        return (Token){end ? (size_t)(end + 2 - text) : strlen(text), "comment"};
    }
    if (text_starts_with(text, "//"))
        return (Token){strlen(text), "comment"};
    if (*text == '"' || *text == '\'')
        return (Token){string_length(text), "literal"};
    if (isdigit((unsigned char)*text))
        return (Token){word_length(text, true), "literal"};
    if (*text == '#')
        return (Token){1 + word_length(text + 1, false), "keyword"};
    size_t length = word_length(text, false);
    return length > 0 ? (Token){length, word_class(text, length)} : (Token){1, NULL};
}

void highlight_line(FILE *out, const char *line, bool *in_comment) {
    while (*line) {
        Token token = next_token(line, in_comment);
        OWNED char *text = allocated(strndup(line, token.length));
        if (token.style)
            html_print(out, "<span class=\"%s\">%s</span>", token.style, text);
        else
            html_print(out, "%s", text);
        line += token.length;
    }
}
