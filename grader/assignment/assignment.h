// An assignment's folder, as its assignment.json describes it (docs/authoring.md).
#pragma once

#include "libwb/compare.h"
#include "support/json.h"
#include "support/text.h"

enum { MAX_INPUTS = 16 };

typedef struct {
    cJSON *json; // the checked file, with defaults filled in; it owns the constant strings below
    char *folder;
    const char *name;
    const char *title;
    const char *type; // "" where no answer is wanted
    bool wants_answer;
    wb_answer_type answer_type;
    wb_tolerance tolerance;
    size_t input_count;
    Strings inputs[MAX_INPUTS]; // the names that each input may have
    Strings expected;
    double time_limit;   // seconds
    size_t memory_limit; // bytes
    const cJSON *rules;
} Assignment;

// `name` is a name, an alias or a folder's path. A mistyped one gets a suggestion.
bool assignment_load(const char *name, Assignment *assignment, Failure *failure);
// The folders of the installed assignments.
bool assignment_list(Strings *folders, Failure *failure);
void assignment_free(Assignment *assignment);
#define OWNED_ASSIGNMENT __attribute__((cleanup(assignment_free))) Assignment

// The absolute path that a key such as "skeleton" or "generator" gives, or NULL if it is absent.
char *assignment_path(const Assignment *assignment, const char *key);
double assignment_max_score(const Assignment *assignment);
