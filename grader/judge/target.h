// Picks the value of an answer that is to be followed back.
//
// The judged run's files are gone by then, and may have come from a real GPU, so each function
// runs the dataset again on the virtual one.
#pragma once

#include "judge/trial.h"

typedef struct {
    wb_array expected, answer;
    size_t index;
    bool is_wrong;
    bool is_misshapen;  // the answer has the wrong type or shape, so there is no one value
    ValueTables tables; // if the plan is for a page, and the data is no secret
} Target;

#define OWNED_TARGET __attribute__((cleanup(target_free))) Target
void target_free(Target *target);

// The element that the plan's inquiry names, or else the first wrong one. Gives the reason why
// there is none, or NULL.
const char *target_find(const Trial *trial, Target *target, Arena *arena);
// The first value that changes when unwritten memory holds other junk.
bool target_find_junk(const Trial *trial, Target *target);

// Adds what the virtual GPU needs to recognise the value.
void target_add_to_question(const Target *target, cJSON *question);
