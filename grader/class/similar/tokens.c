#include "class/similar/tokens.h"

#include "compile/outline.h"
#include "support/files.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_SOURCE = 4 << 20 };

static bool is_logging(const char *name) {
    static const char *const calls[] = {"printf",          "fprintf",        "puts",
                                        "wbLog",           "wbTime_start",   "wbTime_stop",
                                        "gpuTKTime_start", "gpuTKTime_stop", "gpuTKLog"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(name, calls[i]) == 0)
            return true;
    return false;
}

// Of the line that is left out after a '#', or 0.
static size_t include_length(const char *after_hash) {
    const char *word = after_hash + strspn(after_hash, " \t");
    return text_starts_with(word, "include") ? strcspn(after_hash, "\r\n") : 0;
}

static int count_line_feeds(const char *text, size_t length) {
    int count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

// Follows the braces of __global__ and __device__ functions.
typedef struct {
    bool in_heading;
    int depth;
} DeviceFunction;

static bool is_device_code(DeviceFunction *function, const char *token) {
    if (function->in_heading || function->depth)
        function->depth += (*token == '{') - (*token == '}' && function->depth);
    function->in_heading |= strcmp(token, "__global__") == 0 || strcmp(token, "__device__") == 0;
    function->in_heading &= !strchr(";{", *token);
    return function->depth > 0;
}

static void add_tokens(Tokens *tokens, short file, const char *text, Arena *arena) {
    Token token = {.file = file, .line = 1};
    DeviceFunction function = {0};
    bool in_logging = false;
    size_t length;
    for (const char *at = text; *at && tokens->count < MOST_TOKENS; at += length) {
        length = outline_blank_length(at);
        if (!length && *at == '#') {
            length = 1 + include_length(at + 1);
        } else if (!length) {
            length = outline_token_length(at);
            bool is_literal = *at == '"' || *at == '\'';
            snprintf(token.text, sizeof token.text, "%.*s", is_literal ? 2 : (int)length,
                     is_literal ? "\"\"" : at);
            token.is_device_code = is_device_code(&function, token.text);
            in_logging |= is_logging(token.text);
            if (!in_logging && isgraph((unsigned char)*at) && !strchr("{};\\", *at))
                *LIST_ADD(arena, *tokens) = token;
            in_logging &= !strchr(";{}", *at);
        }
        token.line += count_line_feeds(at, length);
    }
}

void compared_add_file(ComparedProgram *program, const char *name, const char *path, Arena *arena) {
    OWNED char *text = file_read(path, LARGEST_SOURCE, NULL, &(Failure){0});
    if (!text)
        return;
    *LIST_ADD(arena, program->files) =
        (ComparedFile){arena_copy(arena, name), arena_copy(arena, path)};
    add_tokens(&program->tokens, (short)(program->files.count - 1), text, arena);
}

ComparedProgram compared_copy(const ComparedProgram *program, Arena *arena) {
    const Tokens *tokens = &program->tokens;
    ComparedProgram copy = {
        .tokens = {arena_allocate(arena, tokens->count * sizeof(Token)), tokens->count}};
    if (tokens->count)
        memcpy(copy.tokens.items, tokens->items, tokens->count * sizeof(Token));
    FOR_EACH (file, program->files)
        *LIST_ADD(arena, copy.files) =
            (ComparedFile){arena_copy(arena, file->name), arena_copy(arena, file->path)};
    return copy;
}
