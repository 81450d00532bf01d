#ifndef VGPU_PTX_LEXER_H
#define VGPU_PTX_LEXER_H

#include <stddef.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // a name or a whole mnemonic, dots and all
    TOKEN_DIRECTIVE, // a dot and one word
    TOKEN_NUMBER,
    TOKEN_STRING, // with its quotes
    TOKEN_MARK,   // any other character
} ptx_token_kind;

typedef struct {
    ptx_token_kind kind;
    const char *text;
    size_t length;
    unsigned line;
} ptx_token;

// The token that follows `previous` in a text that stops at `end`.
ptx_token vgpu_ptx_next_token(ptx_token previous, const char *end);

#endif
