#include "record/record.h"

#include <stdlib.h>

const char *const OUTCOME_NAMES[OUTCOME_COUNT] = {
    [OUTCOME_UNJUDGED] = "unjudged", [OUTCOME_MET] = "met", [OUTCOME_UNMET] = "unmet"};

const char *const MARK_KIND_NAMES[MARK_KIND_COUNT] = {
    [MARK_ANSWERS] = "answers", [MARK_FINDINGS] = "findings", [MARK_RULE] = "rule"};

void record_discard(Record **record) {
    if (!*record)
        return;
    sources_free(&(*record)->sources);
    arena_free(&(*record)->arena);
    free(*record);
    *record = NULL;
}

bool record_has_score(const Record *record) {
    return !status_is_ours(record->status);
}

const CaseResult *record_first_case(const Record *record, Status status) {
    FOR_EACH (result, record->cases)
        if (result->status == status)
            return result;
    return NULL;
}

const CaseResult *record_case_to_show(const Record *record, Status status) {
    if (record->shown && record->shown->status == status)
        return record->shown;
    return record_first_case(record, status);
}

const CaseResult *record_busiest_case(const Record *record) {
    const CaseResult *busiest = NULL;
    double most = 0;
    FOR_EACH (result, record->cases) {
        double work = 0;
        FOR_EACH (kernel, result->checks.kernels) {
            const double *counts = kernel->counts.of;
            work +=
                1 + counts[COUNTER_THREADS] + counts[COUNTER_GLOBAL_LOADS] + counts[COUNTER_FLOPS];
        }
        if (work > most) {
            most = work;
            busiest = result;
        }
    }
    return busiest;
}
