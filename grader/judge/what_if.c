#include "judge/what_if.h"

#include "offload/run.h"
#include "support/files.h"

#include <string.h>

// A changed value can make a program loop for ever, so a rerun gets little more than its baseline.
static const double SPARE_SECONDS = 2, TIMES_THE_BASELINE = 4;

// As a float, the first is a NaN, which survives a multiplication by 0. The second is huge, which
// survives a maximum. As integers, they are negative and positive.
const char *const OTHER_JUNK[2] = {"0xff", "0x7f"};

typedef enum {
    ANSWER_STAYS,   // it is still right or, if it was wrong, the very same
    ANSWER_CHANGES, // it is another
    ANSWER_GOES,    // the program crashed or gave up
    ANSWER_UNKNOWN, // a limit or the machine stopped it
} Effect;

bool baseline_of(const Trial *trial, const Execution *run, Baseline *baseline) {
    const Assignment *assignment = trial->plan->assignment;
    OWNED_ARRAY answer = {0};
    OWNED_ARRAY expected = {0};
    if (!assignment->wants_answer || run->status != STATUS_PASSED ||
        !execution_read_answer(run, &answer) ||
        !dataset_read_expected(assignment, trial->dataset, &expected, &(Failure){0}))
        return false;
    wb_comparison comparison =
        wb_compare(&expected, &answer, assignment->answer_type, &assignment->tolerance);
    *baseline = (Baseline){trial, run, comparison.outcome == WB_MATCH};
    return true;
}

static Execution rerun(const Baseline *baseline, const char *option, const char *value) {
    Trial trial = *baseline->trial;
    trial.most_seconds = SPARE_SECONDS + TIMES_THE_BASELINE * baseline->run->seconds;
    return trial_run(&trial, false, (const char *[]){option, value, NULL});
}

static Effect effect_of(const Baseline *baseline, const char *option, const char *value) {
    OWNED_EXECUTION run = rerun(baseline, option, value);
    if (run.status != STATUS_PASSED && run.status != STATUS_CRASHED)
        return ANSWER_UNKNOWN;
    if (run.status == STATUS_CRASHED || !run.answer)
        return ANSWER_GOES;
    if (files_are_equal(baseline->run->answer, run.answer))
        return ANSWER_STAYS;
    Baseline other;
    bool still_right =
        baseline->is_right && baseline_of(baseline->trial, &run, &other) && other.is_right;
    return still_right ? ANSWER_STAYS : ANSWER_CHANGES;
}

// For each group of read-backs, a number of its first ones.
typedef struct {
    int of[READ_BACK_GROUPS];
} Selection;

static char *selection_text(const Selection *selection) {
    OWNED_STRINGS counts = {0};
    for (int group = 0; group < READ_BACK_GROUPS; group++)
        strings_add(&counts, "%d", selection->of[group]);
    return strings_join(&counts, ",");
}

static Effect disturb(const Baseline *baseline, Selection selection, int group, int count) {
    selection.of[group] = count;
    OWNED char *text = selection_text(&selection);
    return effect_of(baseline, "--disturb", text);
}

// Adds to `idle` the longest run of the group's first read-backs that plays no part in the answer.
// A loop over pieces of the data needs them all, and a timing loop only its last, so those two are
// tried before bisecting. Returns the effect of disturbing one more.
static Effect find_idle(const Baseline *baseline, Selection *idle, int group) {
    const int count = baseline->run->checks.lineage.read_backs[group];
    int too_many = count + 1;
    Effect effect = ANSWER_STAYS;
    for (int tries = 0; idle->of[group] + 1 < too_many; tries++) {
        int guess = (idle->of[group] + too_many) / 2;
        if (tries == 0)
            guess = 1;
        else if (tries == 1 && count > 2)
            guess = count - 1;
        Effect seen = disturb(baseline, *idle, group, guess);
        if (seen == ANSWER_STAYS) {
            idle->of[group] = guess;
        } else {
            too_many = guess;
            effect = seen;
        }
    }
    return effect;
}

// The counts come from a run in which nothing is disturbed, so they are those of the real one.
static Kernels kernels_without(const Baseline *baseline, const Selection *idle, Arena *arena) {
    const Lineage *lineage = &baseline->run->checks.lineage;
    if (memcmp(idle, &(Selection){0}, sizeof *idle) == 0)
        return lineage->answer_kernels;
    if (memcmp(idle->of, lineage->read_backs, sizeof idle->of) == 0)
        return (Kernels){0};
    OWNED char *text = selection_text(idle);
    OWNED_EXECUTION run =
        trial_run(baseline->trial, false, (const char *[]){"--ignore", text, NULL});
    if (run.status != STATUS_PASSED)
        return lineage->answer_kernels;
    arena_adopt(arena, &run.arena);
    return run.checks.lineage.answer_kernels;
}

Derivations what_if_results_differed(const Baseline *baseline, Arena *arena) {
    const int *counts = baseline->run->checks.lineage.read_backs;
    Selection idle = {0};
    bool is_checked[READ_BACK_GROUPS] = {false};
    int checked_count = 0;
    for (int group = 0; group < READ_BACK_GROUPS; group++) {
        is_checked[group] = find_idle(baseline, &idle, group) == ANSWER_GOES;
        checked_count += is_checked[group];
    }
    Derivations derivations = {0};
    Kernels all = kernels_without(baseline, &idle, arena);
    *LIST_ADD(arena, derivations) = all;
    for (int kept = 0; checked_count > 1 && kept < READ_BACK_GROUPS; kept++) {
        if (!is_checked[kept])
            continue;
        Selection others = idle;
        for (int group = 0; group < READ_BACK_GROUPS; group++)
            if (is_checked[group] && group != kept)
                others.of[group] = counts[group];
        Kernels alone = kernels_without(baseline, &others, arena);
        *LIST_ADD(arena, derivations) = alone;
    }
    return derivations;
}

double what_if_no_kernel_ran(const Baseline *baseline) {
    OWNED_ARRAY answer = {0};
    OWNED_ARRAY other = {0};
    if (!execution_read_answer(baseline->run, &answer))
        return 0;
    const size_t count = wb_array_count(&answer), size = wb_element_size(answer.element);
    OWNED_EXECUTION run = rerun(baseline, WITHOUT_KERNELS, NULL);
    if (!execution_read_answer(&run, &other) || other.element != answer.element ||
        wb_array_count(&other) != count)
        return (double)count;
    double changed = 0;
    for (size_t i = 0; i < count; i++)
        changed += memcmp((char *)answer.data + i * size, (char *)other.data + i * size, size) != 0;
    return changed;
}

static Effect effect_of_junk(const Baseline *baseline) {
    Effect effect = ANSWER_STAYS;
    for (size_t i = 0; i < COUNT_OF(OTHER_JUNK) && effect == ANSWER_STAYS; i++)
        effect = effect_of(baseline, "--junk", OTHER_JUNK[i]);
    return effect;
}

static const char *settled_cause(const char *cause, bool matters, Arena *arena) {
    return arena_text(arena, "%s With other junk in unwritten memory, the answer %s.", cause,
                      matters ? "changes" : "stays the same");
}

void what_if_junk_differed(const Baseline *baseline, Checks *checks, Arena *arena) {
    bool reads_unwritten = false;
    FOR_EACH (finding, checks->findings)
        reads_unwritten |= finding_is_about_unwritten(finding);
    const Effect effect = reads_unwritten ? effect_of_junk(baseline) : ANSWER_UNKNOWN;
    if (effect == ANSWER_UNKNOWN)
        return;
    FOR_EACH (finding, checks->findings) {
        if (!finding_is_about_unwritten(finding))
            continue;
        finding->severity = effect == ANSWER_STAYS ? SEVERITY_WARNING : SEVERITY_ERROR;
        finding->cause = settled_cause(finding->cause, effect != ANSWER_STAYS, arena);
    }
}
