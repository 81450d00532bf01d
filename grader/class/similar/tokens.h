// A program as it is compared: its tokens, each with the line that it came from.
#pragma once

#include "support/arena.h"

#include <stdbool.h>

// The rest of a longer program is not compared, which bounds the time that one student can take.
enum { MOST_TOKENS = 20000 };

typedef struct {
    const char *name; // as it is shown
    const char *path;
} ComparedFile;

typedef struct {
    char text[17];       // cut short, which leaves every keyword whole
    bool is_device_code; // in the body of a kernel or a __device__ function
    short file;          // an index into the program's files
    int line;            // from 1
} Token;

typedef LIST_OF(Token) Tokens;

typedef struct {
    LIST_OF(ComparedFile) files;
    Tokens tokens;
} ComparedProgram;

// Adds a file, but for what is changed at no cost: comments, #include lines, braces, semicolons,
// and statements that only log or time.
void compared_add_file(ComparedProgram *program, const char *name, const char *path, Arena *arena);
// Without the room that its tokens took while they grew. No file can be added to it.
ComparedProgram compared_copy(const ComparedProgram *program, Arena *arena);
