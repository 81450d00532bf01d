#include "class/gradebook/tally.h"

#include <stdlib.h>
#include <string.h>

static void count(Tally *tally, Arena *arena, const char *name, const char *example) {
    FOR_EACH (line, *tally)
        if (strcmp(line->name, name) == 0) {
            line->students++;
            return;
        }
    *LIST_ADD(arena, *tally) = (TallyLine){arena_copy(arena, name), example, 1};
}

// Only the first such dataset counts: the later ones mostly fail for the same reason.
static void count_failed_dataset(Tally *tally, Arena *arena, const StoredResult *result) {
    FOR_EACH (item, result->cases)
        if (item->status == result->status) {
            OWNED char *name = text_format("%s, first on dataset %s%s%s", status_name(item->status),
                                           item->name, *item->label ? ": " : "", item->label);
            count(tally, arena, name, item->message);
            return;
        }
}

static int commonest_first(const void *left, const void *right) {
    const TallyLine *a = left, *b = right;
    return a->students != b->students ? b->students - a->students : strcmp(a->name, b->name);
}

static Tally sorted(Tally tally) {
    if (tally.count)
        qsort(tally.items, tally.count, sizeof(TallyLine), commonest_first);
    return tally;
}

Tally tally_failures(const Gradebook *book, Arena *arena) {
    Tally tally = {0};
    FOR_EACH (grade, book->grades) {
        const StoredResult *result = grade->result;
        if (result->status == STATUS_COMPILE_ERROR) {
            OWNED char *name =
                text_format("compile-error: %s",
                            *result->compile_error ? result->compile_error : result->message);
            count(&tally, arena, name, "");
        } else if (result->status != STATUS_PASSED && result->status != STATUS_RULE_UNMET) {
            count_failed_dataset(&tally, arena, result);
        }
        FOR_EACH (mark, result->marks)
            if (mark->kind == MARK_RULE && mark->outcome == OUTCOME_UNMET) {
                OWNED char *name = text_format("rule-unmet: %s", mark->name);
                count(&tally, arena, name, mark->message);
            }
    }
    return sorted(tally);
}

Tally tally_findings(const Gradebook *book, Arena *arena) {
    Tally tally = {0};
    FOR_EACH (grade, book->grades)
        FOR_EACH (finding, grade->result->findings) {
            OWNED char *name =
                text_format("%s (%s)", finding->kind, SEVERITY_NAMES[finding->severity]);
            count(&tally, arena, name, finding->message);
        }
    return sorted(tally);
}
