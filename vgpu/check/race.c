#include "check/race.h"

#include "check/phrases.h"
#include "check/state.h"

static const char IN_BLOCK_CAUSE[] =
    "Threads do not run in step. Put __syncthreads() between the two accesses (in a loop, one is "
    "also needed before the data is overwritten). If several threads update one value, use an "
    "atomic such as atomicAdd.";
static const char BETWEEN_BLOCKS_CAUSE[] =
    "Blocks run in any order, and __syncthreads() does not reach across them. Give each thread its "
    "own element, use an atomic such as atomicAdd, write to a second array, or split the kernel in "
    "two.";
static const char SAME_VALUE_CAUSE[] =
    "The result is the same either way, so this is harmless as long as the values agree. Usually "
    "one thread should do the store.";
static const char CAPPING_CAUSE[] =
    "A plain store can undo other threads' atomic updates. That is harmless if it only caps a "
    "counter that is already full, but atomicMin, or capping after a barrier, is surer.";
static const char VOLATILE_CAUSE[] =
    "This relies on a warp running in step, which GPUs since Volta do not promise. Put "
    "__syncwarp() between reading and writing, or use __shfl_down_sync.";

typedef enum { HARMLESS, SAME_VALUE, CAPPING, IN_STEP, HARMFUL } verdict;

typedef struct {
    const vgpu_access *access;
    uint32_t lane, who;
    uint64_t offset; // of the lane's first byte in this word
    uint32_t word_in_lane;
} touch;

static bool same_line(const vgpu_line *a, const vgpu_line *b) {
    return a->place.file == b->place.file && a->place.line == b->place.line && a->kind == b->kind &&
           a->strength == b->strength && a->precedes_atomic == b->precedes_atomic &&
           a->follows_atomic == b->follows_atomic && a->in_library == b->in_library;
}

void vgpu_number_line(const vgpu_access *access) {
    vgpu_races *races = &checks_of(access->warp)->races;
    const vgpu_site *site = access->site;
    uint32_t lane = first_lane(pattern_lanes(access->pattern)), number = races->last_line;
    vgpu_line line = {vgpu_place_of(access->warp, lane, access->instruction),
                      site->kind,
                      site->strength,
                      site->precedes_atomic,
                      site->follows_atomic,
                      site->in_library};
    while (number && !same_line(&races->lines[number], &line))
        number--;
    if (!number) {
        number = races->last_line < MOST_LINES - 1 ? ++races->last_line : MOST_LINES - 1;
        races->lines[number] = line;
    }
    site_checks_of(access)->who =
        number << WHO_LINE_SHIFT | (site->strength > STRENGTH_VOLATILE) * WHO_ATOMIC;
}

const vgpu_line *vgpu_line_of(const vgpu_checks *checks, uint32_t who) {
    return &checks->races.lines[who >> WHO_LINE_SHIFT];
}

vgpu_phrase vgpu_toucher_phrase(const vgpu_checks *checks, uint32_t time, uint32_t who,
                                bool with_kernel) {
    const vgpu_operation_record *launch = vgpu_operation_at(checks, time);
    uint64_t block;
    vgpu_phrase thread = {"a thread"};
    if (vgpu_block_at(checks, time, &block))
        thread = vgpu_thread_phrase(launch->grid, launch->block, block, who & WHO_THREAD);
    return with_kernel ? vgpu_phrase_of("%s of %s, in another stream,", thread.text, launch->name)
                       : thread;
}

// Compares what the lane stores in this word with what is there. With `after_lower_lanes`, that is
// what a lower lane of the same instruction is about to put there.
static bool keeps_value(const touch *t, bool after_lower_lanes) {
    const vgpu_access *access = t->access;
    const uint32_t *offsets = access->pattern->offsets;
    const uint8_t *there = access->region->bytes + t->offset;
    uint8_t stored[16], earlier[16];
    if (access->site->kind != ACCESS_STORE)
        return false;
    vgpu_stored_bytes(access, t->lane, stored);
    for (uint32_t lane = t->lane; after_lower_lanes && access->pattern->overlaps && lane--;) {
        if (pattern_lanes(access->pattern) >> lane & 1 && offsets[lane] == offsets[t->lane]) {
            vgpu_stored_bytes(access, lane, earlier);
            there = earlier + 4UL * t->word_in_lane;
            break;
        }
    }
    return !memcmp(stored + 4UL * t->word_in_lane, there,
                   access->site->size < 4 ? access->site->size : 4);
}

// Reading a value before trying to replace it atomically is how atomicCAS is meant to be used.
static bool looks_before_atomic(const vgpu_line *read, const vgpu_line *atomic) {
    return read->kind == ACCESS_LOAD &&
           (atomic->strength == STRENGTH_COMPARE_AND_SWAP ||
            (read->precedes_atomic && atomic->strength >= STRENGTH_COMBINE));
}

static bool caps_counter(const vgpu_line *store, const vgpu_line *other) {
    return store->follows_atomic && (other->follows_atomic || other->kind == ACCESS_ATOMIC);
}

static verdict judge(const touch *t, uint32_t earlier_who, vgpu_relation relation) {
    vgpu_checks *checks = checks_of(t->access->warp);
    const vgpu_line *earlier = vgpu_line_of(checks, earlier_who),
                    *later = vgpu_line_of(checks, t->who);
    bool both_strong = earlier->strength && later->strength;
    if (looks_before_atomic(earlier, later) || looks_before_atomic(later, earlier))
        return HARMLESS;
    if (relation == SAME_WARP &&
        (earlier->strength == STRENGTH_VOLATILE || later->strength == STRENGTH_VOLATILE)) {
        bool is_flag = earlier->in_library || later->in_library ||
                       (earlier_who | t->who) & WHO_ATOMIC ||
                       (both_strong && t->access->region->kind != REGION_SHARED);
        return is_flag ? HARMLESS : IN_STEP;
    }
    if (both_strong)
        return HARMLESS;
    if (caps_counter(earlier, later) || caps_counter(later, earlier))
        return CAPPING;
    if (later->kind == ACCESS_LOAD)
        return earlier_who & WHO_SAME_VALUE && relation == SAME_WARP ? SAME_VALUE : HARMFUL;
    bool same = earlier->kind != ACCESS_ATOMIC && keeps_value(t, earlier->kind == ACCESS_STORE);
    return !same ? HARMFUL : later->in_library ? HARMLESS : SAME_VALUE;
}

// Two lines that race both within and between blocks are one mistake.
static bool count_repeat(vgpu_checks *checks, vgpu_finding_key key) {
    if (vgpu_count_repeat(checks, &key, 1))
        return true;
    if (key.cause != IN_BLOCK_CAUSE && key.cause != BETWEEN_BLOCKS_CAUSE)
        return false;
    key.cause = key.cause == IN_BLOCK_CAUSE ? BETWEEN_BLOCKS_CAUSE : IN_BLOCK_CAUSE;
    return vgpu_count_repeat(checks, &key, 1);
}

// Each pair of lines of an unrolled last warp would be a warning; a kernel's first stands for all.
static vgpu_finding_key first_in_kernel(vgpu_checks *checks, const vgpu_finding_key *key) {
    if (checks->races.in_step_kernel != vgpu_current_operation(checks)->name)
        checks->races.first_in_step = *key;
    checks->races.in_step_kernel = vgpu_current_operation(checks)->name;
    return checks->races.first_in_step;
}

static void report(const touch *t, uint32_t time, uint32_t who, vgpu_relation relation,
                   verdict outcome) {
    vgpu_checks *checks = checks_of(t->access->warp);
    const vgpu_access *access = t->access;
    const vgpu_line *earlier = vgpu_line_of(checks, who);
    const vgpu_finding_key key = {
        FINDING_RACE,
        outcome == HARMFUL ? SEVERITY_ERROR : SEVERITY_WARNING,
        outcome == SAME_VALUE      ? SAME_VALUE_CAUSE
        : outcome == CAPPING       ? CAPPING_CAUSE
        : outcome == IN_STEP       ? VOLATILE_CAUSE
        : relation == OTHER_STREAM ? VGPU_STREAM_RACE_CAUSE
        : relation == OTHER_BLOCK  ? BETWEEN_BLOCKS_CAUSE
                                   : IN_BLOCK_CAUSE,
        {vgpu_blamed_place(access->warp, t->lane, access->instruction),
         earlier->place.file ? earlier->place : vgpu_operation_at(checks, time)->place}};
    if (count_repeat(checks, outcome == IN_STEP ? first_in_kernel(checks, &key) : key))
        return;
    const uint32_t size = access->site->size / access->site->elements;
    vgpu_add_finding(
        checks, &key, 1, "In %s, %s %s %s at line %d, and %s %s it at line %d. %s",
        vgpu_current_operation(checks)->name, vgpu_lane_phrase(access->warp, t->lane).text,
        vgpu_access_verb(access->site->kind),
        vgpu_element_phrase(access->region, (int64_t)(t->offset / size * size), size).text,
        key.places[0].line, vgpu_toucher_phrase(checks, time, who, relation == OTHER_STREAM).text,
        vgpu_access_verb(earlier->kind), key.places[1].line,
        outcome == SAME_VALUE ? "The value stays the same, but nothing orders the two."
                              : "Nothing decides which comes first.");
}

static verdict judge_cell(const touch *t, int kind, verdict worst) {
    const vgpu_access *access = t->access;
    const vgpu_cells *cells = &access->region->shadow->cells[kind];
    const uint32_t time = cells->times[t->offset / 4], who = cells->who[t->offset / 4];
    if (!time || !((who & t->who) >> WHO_BYTES_SHIFT & 0xF) || who & t->who & WHO_ATOMIC)
        return HARMLESS;
    vgpu_relation relation = vgpu_relation_to(access->warp, t->lane, time, who & WHO_THREAD,
                                              access->region->kind == REGION_SHARED);
    verdict outcome = relation == ORDERED ? HARMLESS : judge(t, who, relation);
    if (outcome > worst)
        report(t, time, who, relation, outcome);
    return outcome;
}

// Reads come first: lanes that all do `x++` store the same value, yet their reads make it harmful.
static void judge_word(const touch *t) {
    vgpu_cells *writer = &t->access->region->shadow->cells[WRITER];
    if (t->access->site->kind == ACCESS_LOAD) {
        judge_cell(t, WRITER, HARMLESS);
        return;
    }
    verdict first = judge_cell(t, READER, HARMLESS), second = judge_cell(t, OTHER_READER, first);
    verdict with_writer = judge_cell(t, WRITER, first > second ? first : second);
    writer->times[t->offset / 4] = checks_of(t->access->warp)->history.now;
    writer->who[t->offset / 4] = t->who | (with_writer == SAME_VALUE ? WHO_SAME_VALUE : 0);
}

void vgpu_judge_lanes(const vgpu_access *access) {
    const uint32_t size = access->site->size;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        touch t = {access, lane, .offset = access->origin + access->pattern->offsets[lane]};
        t.who = site_checks_of(access)->who | bytes_in_word(t.offset, size) << WHO_BYTES_SHIFT |
                (access->warp->index * LANES + lane);
        for (; 4 * t.word_in_lane < size; t.word_in_lane++, t.offset += 4)
            judge_word(&t);
    }
}
