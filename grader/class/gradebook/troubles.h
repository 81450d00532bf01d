// What went wrong most often in a class. Each student counts once for each trouble.
#pragma once

#include "class/gradebook/gradebook.h"

typedef struct {
    char *name;
    char *example; // one student's message
    int students;
} Trouble;

typedef struct {
    Trouble *items; // commonest first
    size_t count;
} Troubles;

void troubles_count(const Gradebook *book, Troubles *failures, Troubles *findings);
void troubles_free(Troubles *troubles);
#define OWNED_TROUBLES __attribute__((cleanup(troubles_free))) Troubles
