// Folds findings that repeat, within a run and across datasets. Errors come first, and only the
// first hundred are kept. The lists are in `arena`, and point into what they were made from.
#pragma once

#include "record/record.h"

typedef struct {
    const Finding *first; // stands for them all
    double count;
    LIST_OF(const char *) datasets; // the names of those that drew it
} FoldedFinding;
typedef LIST_OF(FoldedFinding) FoldedFindings;

// Such as "datasets 0, 3". The caller frees it.
char *folded_datasets(const FoldedFinding *folded);

// One for each bug: findings are the same if their kind, lines and cause are.
FoldedFindings findings_of_record(const Record *record, Arena *arena);
FoldedFindings findings_of_run(const Checks *checks, Arena *arena);

// One for each kind and severity, for counting over a class.
FoldedFindings findings_by_kind(const Record *record, Arena *arena);
