// Trying every pair takes too long for a large class. So one search over the whole class finds
// each program's likeliest partners, and only those are then compared with it in full.
#include "class/similar/compare.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_GIVEN_RUN = 16, // in tokens: a skeleton comes in short pieces between the student's
    SHORTEST_RUN = 24,
    LEAST_SHARED_TOKENS = 100,
    LEAST_PERCENT = 80,
    SHORT_DEVICE_CODE = 2 * SHORTEST_RUN, // one edit could leave it without a run
    LONG_DEVICE_CODE = 160,
    LEAST_PERCENT_ALONE = 90,
    MOST_PARTNERS = 4,
};

static bool write_programs(const Comparison *comparison, Failure *failure) {
    for (size_t i = 0; i <= comparison->students; i++)
        if (!sim_write(comparison->folder, i, &comparison->programs[i], failure))
            return false;
    return true;
}

// Whether sim's answer lies within the programs, so that it can be used as indices.
static bool is_within(const Comparison *comparison, TokenSpan span) {
    return span.program <= comparison->students && span.first < span.end &&
           span.end <= comparison->programs[span.program].tokens.count;
}

static bool remove_given(Comparison *comparison, Failure *failure) {
    OWNED_ARENA arena = {0};
    Runs runs = {0};
    size_t given = comparison->students + 1;
    SimSearch search = {comparison->folder, 0, given, &given, 1, SHORTEST_GIVEN_RUN};
    if (!write_programs(comparison, failure) ||
        !sim_write(comparison->folder, given, &comparison->given, failure) ||
        !sim_search(&search, &arena, &runs, failure))
        return false;
    FOR_EACH (run, runs)
        for (size_t i = run->here.first; is_within(comparison, run->here) && i < run->here.end; i++)
            comparison->programs[run->here.program].tokens.items[i].text[0] = '\0';
    for (size_t i = 0; i < given; i++) {
        ComparedProgram *program = &comparison->programs[i];
        size_t kept = 0;
        FOR_EACH (token, program->tokens)
            if (token->text[0])
                program->tokens.items[kept++] = *token;
        program->tokens.count = kept;
    }
    return write_programs(comparison, failure);
}

// Of the tokens of two programs: how many they share, and how many the shorter one has.
typedef struct {
    size_t shared, shorter;
} Overlap;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Runs may overlap on either side, and a token counts once.
static Overlap measure(const Comparison *comparison, const SimilarPair *pair, bool device_only) {
    size_t covered[2] = {0}, total[2] = {0};
    for (int side = 0; side < 2; side++) {
        const ComparedProgram *program = &comparison->programs[side ? pair->second : pair->first];
        bool is_covered[MOST_TOKENS] = {0};
        FOR_EACH (run, pair->runs) {
            TokenSpan span = side ? run->there : run->here;
            memset(is_covered + span.first, true, span.end - span.first);
        }
        for (size_t i = 0; i < program->tokens.count; i++)
            if (!device_only || program->tokens.items[i].is_device_code) {
                total[side]++;
                covered[side] += is_covered[i];
            }
    }
    return (Overlap){smaller(covered[0], covered[1]), smaller(total[0], total[1])};
}

static int percent(Overlap overlap) {
    return overlap.shorter ? (int)(100 * overlap.shared / overlap.shorter) : 0;
}

// Honest students' host code is much alike, so it counts only if their kernels agree too. Long
// kernels that agree are enough by themselves.
static bool is_similar(Overlap whole, Overlap device) {
    if (device.shared >= LONG_DEVICE_CODE && percent(device) >= LEAST_PERCENT_ALONE)
        return true;
    return whole.shared >= LEAST_SHARED_TOKENS && percent(whole) >= LEAST_PERCENT &&
           (device.shorter < SHORT_DEVICE_CODE || percent(device) >= LEAST_PERCENT);
}

// `found` are the runs from program `own` to any of its partners.
static void judge_pair(const Comparison *comparison, size_t own, size_t partner, const Runs *found,
                       Arena *arena, SimilarPairs *pairs) {
    OWNED_ARENA scratch = {0};
    SimilarPair pair = {.first = smaller(own, partner), .second = own < partner ? partner : own};
    FOR_EACH (run, *found)
        if (run->there.program == partner && is_within(comparison, run->here) &&
            is_within(comparison, run->there))
            *LIST_ADD(&scratch, pair.runs) = own < partner ? *run : (Run){run->there, run->here};
    if (!pair.runs.items)
        return;
    Overlap whole = measure(comparison, &pair, false);
    if (!is_similar(whole, measure(comparison, &pair, true)))
        return;
    pair.tokens = whole.shared;
    pair.percent = percent(whole);
    size_t size = pair.runs.count * sizeof(Run);
    pair.runs.items = memcpy(arena_allocate(arena, size), pair.runs.items, size);
    *LIST_ADD(arena, *pairs) = pair;
}

// The students who hold the longest matches of most of a program.
static size_t choose_partners(const Comparison *comparison, const Runs *longest,
                              size_t partners[MOST_PARTNERS]) {
    OWNED size_t *tokens = allocated(calloc(comparison->students, sizeof(size_t)));
    FOR_EACH (run, *longest)
        tokens[run->there.program] += run->here.end - run->here.first;
    size_t count = 0;
    while (count < MOST_PARTNERS) {
        size_t best = 0;
        for (size_t i = 1; i < comparison->students; i++)
            best = tokens[i] > tokens[best] ? i : best;
        if (!tokens[best])
            break;
        tokens[best] = 0;
        partners[count++] = best;
    }
    return count;
}

static bool compare_with_partners(const Comparison *comparison, size_t own, const Runs *longest,
                                  Arena *arena, SimilarPairs *pairs, Failure *failure) {
    OWNED_ARENA scratch = {0};
    Runs found = {0};
    size_t partners[MOST_PARTNERS];
    size_t count = choose_partners(comparison, longest, partners);
    // A plain copy shows in its longest matches, and needs no search of its own.
    size_t listed = pairs->count;
    if (count)
        judge_pair(comparison, own, partners[0], longest, arena, pairs);
    if (!count || pairs->count > listed)
        return true;
    SimSearch search = {comparison->folder, own, own + 1, partners, count, SHORTEST_RUN};
    if (!sim_search(&search, &scratch, &found, failure))
        return false;
    for (size_t i = 0; i < count; i++)
        judge_pair(comparison, own, partners[i], &found, arena, pairs);
    return true;
}

static int order(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static int by_programs(const void *left, const void *right) {
    const SimilarPair *a = left, *b = right;
    return order(a->first, b->first) ?: order(a->second, b->second) ?: order(b->tokens, a->tokens);
}

static int most_in_common_first(const void *left, const void *right) {
    const SimilarPair *a = left, *b = right;
    return order(b->tokens, a->tokens) ?: by_programs(a, b);
}

// Most pairs are found from both sides.
static void merge_and_sort(SimilarPairs *pairs) {
    if (!pairs->count)
        return;
    qsort(pairs->items, pairs->count, sizeof(SimilarPair), by_programs);
    size_t kept = 1;
    for (size_t i = 1; i < pairs->count; i++) {
        const SimilarPair *last = &pairs->items[kept - 1], *pair = &pairs->items[i];
        if (pair->first != last->first || pair->second != last->second)
            pairs->items[kept++] = *pair;
    }
    pairs->count = kept;
    qsort(pairs->items, kept, sizeof(SimilarPair), most_in_common_first);
}

// The search's runs, in a list for each student. NULL if it failed.
static Runs *search_by_student(const SimSearch *search, Arena *arena, Failure *failure) {
    OWNED_ARENA scratch = {0};
    Runs all = {0};
    if (!sim_search(search, &scratch, &all, failure))
        return NULL;
    Runs *lists = arena_allocate(arena, search->end * sizeof(Runs));
    FOR_EACH (run, all)
        if (run->here.program < search->end && (search->others || run->there.program < search->end))
            *LIST_ADD(arena, lists[run->here.program]) = *run;
    return lists;
}

bool compare_programs(Comparison *comparison, Arena *arena, SimilarPairs *pairs, Failure *failure) {
    OWNED_ARENA scratch = {0};
    size_t students = comparison->students, reference = students;
    SimSearch among_students = {comparison->folder, 0, students, .shortest_run = SHORTEST_RUN};
    SimSearch in_reference = {comparison->folder, 0, students, &reference, 1, SHORTEST_RUN};
    if (!remove_given(comparison, failure))
        return false;
    const Runs *longest = search_by_student(&among_students, &scratch, failure);
    const Runs *from_reference =
        longest ? search_by_student(&in_reference, &scratch, failure) : NULL;
    if (!from_reference)
        return false;
    for (size_t i = 0; i < students; i++) {
        if (comparison->programs[i].tokens.count < LEAST_SHARED_TOKENS)
            continue;
        judge_pair(comparison, i, reference, &from_reference[i], arena, pairs);
        if (!compare_with_partners(comparison, i, &longest[i], arena, pairs, failure))
            return false;
    }
    merge_and_sort(pairs);
    return true;
}
