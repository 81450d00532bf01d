// Finds the passages that programs have in common, with Dick Grune's sim_c++. To it all names and
// numbers are alike. It is given one token a line, so its line numbers count our tokens.
#pragma once

#include "class/similar/tokens.h"
#include "support/failure.h"

// Tokens from `first` up to, but not including, `end`.
typedef struct {
    size_t program, first, end;
} TokenSpan;

// A passage, and the same passage in another program.
typedef struct {
    TokenSpan here, there;
} Run;

typedef LIST_OF(Run) Runs;

// Whether sim_c++ can be run.
bool sim_available(Failure *failure);

// Puts a program into sim's folder, in place of any earlier one with that number.
bool sim_write(const char *folder, size_t number, const ComparedProgram *program, Failure *failure);

typedef struct {
    const char *folder;
    size_t first, end; // the programs whose passages are looked for
    // The programs to look in, each by itself. With none, each passage gets only its longest
    // match among all the others, which is much quicker than trying every pair.
    const size_t *others;
    size_t other_count;
    int shortest_run; // in tokens
} SimSearch;

bool sim_search(const SimSearch *search, Arena *arena, Runs *runs, Failure *failure);
