// A poor result is no score if it may come from the way we took the submission in: a file that we
// left out, did not link, or should have chosen.
#pragma once

#include "class/intake/stage.h"
#include "judge/test.h"

typedef struct {
    const Assignment *assignment;
    const Stage *stage;
    const Upload *chosen;
    bool was_named; // by --file
    const Program *program;
    const Record *record;
} Attempt;

// Why the instructor should look at it, or NULL if the result stands. The caller frees it.
char *doubt_about(const Attempt *attempt);
