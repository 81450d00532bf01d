// Puts a race into words, with the cause that fits it.
#include "check/async/clusters.h"
#include "check/phrases.h"
#include "check/state.h"
#include "exec/ops/special.h"

static const char IN_BLOCK_CAUSE[] =
    "Threads do not run in step. Put __syncthreads() between the two accesses (in a loop, one is "
    "also needed before the data is overwritten). If several threads update one value, use an "
    "atomic such as atomicAdd.";
static const char BETWEEN_BLOCKS_CAUSE[] =
    "Blocks run in any order, and __syncthreads() does not reach across them. Give each thread its "
    "own element, use an atomic such as atomicAdd, write to a second array, or split the kernel in "
    "two.";
static const char SHUFFLE_CAUSE[] =
    "The threads of a warp do not run in step, and a shuffle or a vote orders no memory. Put "
    "__syncwarp() between the two accesses.";
static const char VOLATILE_CAUSE[] =
    "`volatile` neither makes an update atomic nor makes one thread wait for another. Use an "
    "atomic such as atomicAdd for an update, and otherwise a barrier between the two accesses.";
static const char SCOPE_CAUSE[] =
    "An atomic of block scope, such as atomicAdd_block, is atomic only within its own block. "
    "Between blocks, use the device's scope, as atomicAdd does.";
static const char SYSTEM_CAUSE[] =
    "An atomic such as atomicAdd is atomic only within its own device. Between devices, use the "
    "system's scope on both sides, as atomicAdd_system does.";
static const char FENCE_CAUSE[] =
    "Atomics and flags alone order no other memory. Call __threadfence() before setting the flag "
    "or giving the lock back, and after seeing the flag or taking the lock, and keep both accesses "
    "inside those. __threadfence_block() does not reach other blocks.";
static const char TEST_THEN_SET_CAUSE[] =
    "Testing a value and then setting it are two steps, and several threads can pass the test. Let "
    "the result of one atomic decide, as in `if (atomicExch(&flag, 1) == 0)`.";
static const char MIXED_CAUSE[] =
    "An atomic protects a value only from other atomics. Do the whole update in one atomic, or put "
    "the plain access on the other side of a barrier; between blocks, in another kernel.";
static const char IN_CLUSTER_CAUSE[] =
    "__syncthreads() reaches only one block. Between the blocks of a cluster, put cluster.sync() "
    "between the two accesses, or use an atomic such as atomicAdd.";
static const char CLUSTER_SCOPE_CAUSE[] =
    "An atomic of cluster scope is atomic only within its own cluster. Between clusters, use the "
    "device's scope, as atomicAdd does.";
static const char PARENT_READS_CAUSE[] =
    "A child may run at any time until its parent has ended, and a parent cannot wait for it. Use "
    "the child's results in another kernel, launched into cudaStreamTailLaunch. If the read is "
    "meant to come first, put it before the launch, with __syncthreads() between them.";
static const char PARENT_WRITES_CAUSE[] =
    "A child sees only what precedes its launch in the launching thread. Write the data before the "
    "launch, and if other threads write it, put __syncthreads() between them. Other blocks' writes "
    "need __threadfence() and a flag, or cudaStreamTailLaunch.";
static const char SIBLINGS_CAUSE[] =
    "Launches from the device run in any order, unless one block puts them in one stream. Order "
    "them with a stream, an event or cudaStreamTailLaunch, or give each its own data.";

static const char *const WARNING_CAUSES[] = {
    [VERDICT_LOOK] = "This read may see an old value. That is harmless as long as the atomic after "
                     "it has the last word. To leave no race, read with cuda::atomic_ref.",
    [VERDICT_IN_STEP] = "This relies on a warp running in step, which GPUs since Volta do not "
                        "promise. Put __syncwarp() between reading and writing, or use "
                        "__shfl_down_sync.",
    [VERDICT_ONE_VALUE] = "Every thread stores the same value, so this is harmless as long as none "
                          "reads it meanwhile. Usually one thread should do the store.",
    [VERDICT_CAP] = "A plain store can undo other threads' atomic updates. That is harmless if it "
                    "only caps a counter that is already full, but atomicMin, or capping after a "
                    "barrier, is surer.",
};

// What another operation is to the current one.
static const char *kinship(const vgpu_checks *checks, const vgpu_operation_record *other) {
    const vgpu_operation_record *current = vgpu_current_operation(checks);
    if (vgpu_root_of(current) != vgpu_root_of(other))
        return vgpu_describe_stream_race(checks, other->start).where;
    if (current->ancestry.parent == other->began)
        return "its parent";
    return other->ancestry.parent == current->began ? "its child"
                                                    : "under the same launch from the host";
}

vgpu_phrase vgpu_toucher_phrase(const vgpu_checks *checks, uint32_t time, uint32_t who,
                                bool with_kernel) {
    const vgpu_operation_record *launch = vgpu_operation_at(checks, time);
    vgpu_block_turn turn;
    vgpu_phrase thread = {"a thread"};
    if (launch && vgpu_block_turn_at(checks, time, &turn))
        thread = vgpu_thread_phrase(launch->grid, launch->block, turn.block, who & WHO_THREAD);
    return launch && with_kernel
               ? vgpu_phrase_of("%s of %s, %s,", thread.text, launch->name, kinship(checks, launch))
               : thread;
}

static bool has_run(const vgpu_launch *launch, vgpu_handler *handler) {
    for (uint32_t i = 0; i < launch->kernel->length; i++)
        if (launch->kernel->code[i].run == handler && launch->tallies[i].runs)
            return true;
    return false;
}

// Whether the launch's threads have tried to order themselves by flags or locks.
static bool has_waited_on_flags(const vgpu_launch *launch) {
    vgpu_checks *checks = launch->gpu->checks;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++) {
        const uint32_t who = launch->checks->sites[i].who;
        if (!who || vgpu_line_of(checks, who)->site->strength == STRENGTH_WEAK)
            continue;
        if (launch->checks->order.releases || vgpu_intent_of(checks, who)->spins)
            return true;
    }
    return false;
}

// NULL unless both launches descend from one. `a` is the earlier access.
static const char *cause_in_family(const vgpu_pair *pair, const vgpu_site *a, const vgpu_site *b) {
    const vgpu_checks *checks = checks_of(pair->access->warp);
    const vgpu_operation_record *current = vgpu_current_operation(checks);
    const vgpu_operation_record *earlier = vgpu_operation_at(checks, pair->earlier_time);
    if (pair->relation != OTHER_STREAM || !earlier ||
        vgpu_root_of(earlier) != vgpu_root_of(current))
        return NULL;
    const bool earlier_is_ancestor =
        earlier->began == current->ancestry.parent || !earlier->ancestry.root;
    if (!earlier_is_ancestor && current->began != earlier->ancestry.parent &&
        current->ancestry.root)
        return SIBLINGS_CAUSE;
    return (earlier_is_ancestor ? a : b)->kind == ACCESS_LOAD ? PARENT_READS_CAUSE
                                                              : PARENT_WRITES_CAUSE;
}

static const char *cause_of_error(const vgpu_pair *pair) {
    vgpu_checks *checks = checks_of(pair->access->warp);
    const vgpu_launch *launch = pair->access->warp->block->launch;
    const vgpu_site *a = vgpu_line_of(checks, pair->earlier_who)->site, *b = pair->access->site;
    const char *in_family = cause_in_family(pair, a, b);
    if (in_family)
        return in_family;
    if (vgpu_lacks_system_scope(vgpu_line_of(checks, pair->earlier_who),
                                vgpu_line_of(checks, pair->who)))
        return SYSTEM_CAUSE;
    if (pair->relation == OTHER_STREAM)
        return vgpu_describe_stream_race(checks, pair->earlier_time).cause;
    if (pair->relation == OTHER_BLOCK && a->strength != STRENGTH_WEAK &&
        b->strength != STRENGTH_WEAK &&
        (a->ordering.scope == SCOPE_BLOCK || b->ordering.scope == SCOPE_BLOCK))
        return SCOPE_CAUSE;
    if (pair->relation == OTHER_BLOCK &&
        vgpu_ran_in_cluster(pair->access->warp, pair->earlier_time))
        return IN_CLUSTER_CAUSE;
    if (pair->relation == OTHER_BLOCK && a->strength != STRENGTH_WEAK &&
        b->strength != STRENGTH_WEAK &&
        (a->ordering.scope == SCOPE_CLUSTER || b->ordering.scope == SCOPE_CLUSTER))
        return CLUSTER_SCOPE_CAUSE;
    if ((a->strength == STRENGTH_ATOMIC || b->strength == STRENGTH_ATOMIC) &&
        (vgpu_intent_of(checks, pair->earlier_who)->tests_then_sets ||
         vgpu_intent_of(checks, pair->who)->tests_then_sets))
        return TEST_THEN_SET_CAUSE;
    if (a->strength == STRENGTH_ATOMIC || b->strength == STRENGTH_ATOMIC)
        return MIXED_CAUSE;
    if (has_waited_on_flags(launch))
        return FENCE_CAUSE;
    if (a->strength == STRENGTH_VOLATILE && b->strength == STRENGTH_VOLATILE)
        return VOLATILE_CAUSE;
    if (pair->relation == OTHER_BLOCK)
        return BETWEEN_BLOCKS_CAUSE;
    const bool has_collectives = has_run(launch, vgpu_shuffle) || has_run(launch, vgpu_vote);
    return pair->relation == SAME_WARP && has_collectives ? SHUFFLE_CAUSE : IN_BLOCK_CAUSE;
}

// Each pair of lines of an unrolled last warp would be a warning; a kernel's first stands for all.
static vgpu_finding_key first_in_kernel(vgpu_checks *checks, const vgpu_finding_key *key) {
    vgpu_races *races = &checks->races;
    if (races->in_step_kernel != vgpu_current_operation(checks)->name)
        races->first_in_step = *key;
    races->in_step_kernel = vgpu_current_operation(checks)->name;
    return races->first_in_step;
}

void vgpu_report_race(const vgpu_pair *pair, vgpu_verdict verdict) {
    const vgpu_access *access = pair->access;
    vgpu_checks *checks = checks_of(access->warp);
    const vgpu_line *earlier = vgpu_line_of(checks, pair->earlier_who);
    const vgpu_operation_record *other = vgpu_operation_at(checks, pair->earlier_time);
    const bool is_error = verdict == VERDICT_HARMFUL;
    vgpu_finding_key key = {FINDING_RACE,
                            is_error ? SEVERITY_ERROR : SEVERITY_WARNING,
                            is_error ? NULL : WARNING_CAUSES[verdict],
                            {vgpu_blamed_place(access->warp, pair->lane, access->instruction),
                             earlier->place.file || !other ? earlier->place : other->place}};
    const vgpu_finding_key folded =
        verdict == VERDICT_IN_STEP ? first_in_kernel(checks, &key) : key;
    if (vgpu_count_repeat(checks, &folded, 1))
        return;
    if (is_error)
        key.cause = cause_of_error(pair);
    const uint32_t size = access->site->size / access->site->elements;
    const bool in_other_stream = pair->relation == OTHER_STREAM;
    vgpu_phrase ending = {"Nothing decides which comes first."};
    if (verdict == VERDICT_ONE_VALUE)
        ending = vgpu_phrase_of("The value stays the same, but nothing orders the two.");
    else if (in_other_stream)
        ending = vgpu_describe_stream_race(checks, pair->earlier_time).ending;
    vgpu_add_finding(
        checks, &key, 1, "In %s, %s %s %s at line %d, and %s %s it at line %d. %s",
        vgpu_current_operation(checks)->name, vgpu_lane_phrase(access->warp, pair->lane).text,
        vgpu_site_verb(access->site),
        vgpu_element_phrase(access->region, (int64_t)(pair->offset / size * size), size).text,
        key.places[0].line,
        vgpu_toucher_phrase(checks, pair->earlier_time, pair->earlier_who, in_other_stream).text,
        vgpu_site_verb(earlier->site), key.places[1].line, ending.text);
}
