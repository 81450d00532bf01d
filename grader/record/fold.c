#include "record/fold.h"

#include "support/text.h"

#include <string.h>

// The limit also keeps the time linear in the number of findings.
enum { MOST_FINDINGS = 100 };

typedef enum { DISTINCT, REPEAT, OUTRANKED } Likeness;
typedef Likeness Comparison(const Finding *known, const Finding *finding);

static bool have_same_locations(const Finding *a, const Finding *b) {
    if (a->locations.count != b->locations.count)
        return false;
    for (size_t i = 0; i < a->locations.count; i++)
        if (!place_equals(&a->locations.items[i], &b->locations.items[i]))
            return false;
    return true;
}

static Likeness compare_bugs(const Finding *known, const Finding *finding) {
    if (!have_same_locations(known, finding) || strcmp(known->kind, finding->kind) != 0)
        return DISTINCT;
    // A warning at the lines of an error is the same bug, and would call it harmless.
    if (known->severity != finding->severity)
        return OUTRANKED;
    return strcmp(known->cause, finding->cause) == 0 ? REPEAT : DISTINCT;
}

static Likeness compare_kinds(const Finding *known, const Finding *finding) {
    bool same = known->severity == finding->severity && strcmp(known->kind, finding->kind) == 0;
    return same ? REPEAT : DISTINCT;
}

static void count(FoldedFinding *folded, const Finding *finding, const char *dataset,
                  Arena *arena) {
    folded->count += finding->count;
    size_t listed = folded->datasets.count;
    if (dataset && (listed == 0 || folded->datasets.items[listed - 1] != dataset))
        *LIST_ADD(arena, folded->datasets) = dataset;
}

static void fold_one(FoldedFindings *list, const Finding *finding, const char *dataset,
                     Comparison *compare, Arena *arena) {
    FOR_EACH (known, *list) {
        Likeness likeness = compare(known->first, finding);
        if (likeness == REPEAT)
            count(known, finding, dataset, arena);
        if (likeness != DISTINCT)
            return;
    }
    if (list->count == MOST_FINDINGS)
        return;
    FoldedFinding *folded = LIST_ADD(arena, *list);
    folded->first = finding;
    count(folded, finding, dataset, arena);
}

static FoldedFindings fold(const CaseResult *cases, size_t case_count, Comparison *compare,
                           Arena *arena) {
    static const Severity errors_first[] = {SEVERITY_ERROR, SEVERITY_WARNING};
    FoldedFindings list = {0};
    for (size_t pass = 0; pass < SEVERITY_COUNT; pass++)
        for (size_t i = 0; i < case_count; i++)
            FOR_EACH (finding, cases[i].checks.findings)
                if (finding->severity == errors_first[pass])
                    fold_one(&list, finding, cases[i].name, compare, arena);
    return list;
}

char *folded_datasets(const FoldedFinding *folded) {
    OWNED_STRINGS names = {0};
    FOR_EACH (name, folded->datasets)
        strings_add(&names, "%s", *name);
    OWNED char *list = strings_join(&names, ", ");
    return text_format("dataset%s %s", text_plural(names.count), list);
}

FoldedFindings findings_of_record(const Record *record, Arena *arena) {
    return fold(record->cases.items, record->cases.count, compare_bugs, arena);
}

FoldedFindings findings_of_run(const Checks *checks, Arena *arena) {
    return fold(&(CaseResult){.checks = *checks}, 1, compare_bugs, arena);
}

FoldedFindings findings_by_kind(const Record *record, Arena *arena) {
    return fold(record->cases.items, record->cases.count, compare_kinds, arena);
}
