#include "check/async/clusters.h"

#include <stdlib.h>

#include "check/phrases.h"
#include "check/state.h"
#include "exec/access.h"

// A thread's latest access to another block's shared memory.
typedef struct {
    uint32_t time;  // 0 if there is none
    uint32_t phase; // of the cluster's barrier, in which the thread arrives next
    vgpu_place place;
    const vgpu_region *array;
} remote_access;

typedef struct {
    remote_access *from[MOST_CLUSTER_BLOCKS]; // by rank, then by thread; NULL until there is one
    uint32_t phases_passed;                   // by any of the block's threads
    uint32_t known_to_start;                  // ranks that this block has heard from
} member_checks;

typedef struct vgpu_cluster_checks {
    vgpu_causality arrived, completed;
    member_checks members[MOST_CLUSTER_BLOCKS];
} cluster_checks;

static const char NOT_STARTED_CAUSE[] =
    "A block's shared memory exists only while the block runs. Call cluster.sync() before the "
    "first access to another block's.";
static const char EXITED_CAUSE[] =
    "A block's shared memory exists only while the block runs. Call cluster.sync() after the last "
    "access to another block's, before any block returns.";

void vgpu_on_cluster_started(vgpu_cluster *cluster) {
    cluster->checks = vgpu_needed(calloc(1, sizeof *cluster->checks));
}

void vgpu_on_cluster_cleared(vgpu_cluster *cluster) {
    cluster_checks *own = cluster->checks;
    if (!own)
        return;
    vgpu_clear_causality(&own->arrived);
    vgpu_clear_causality(&own->completed);
    for (uint32_t target = 0; target < MOST_CLUSTER_BLOCKS; target++)
        for (uint32_t rank = 0; rank < MOST_CLUSTER_BLOCKS; rank++)
            free(own->members[target].from[rank]);
    free(own);
    cluster->checks = NULL;
}

static member_checks *member_of(const vgpu_block *block) {
    return &block->cluster->checks->members[block->rank];
}

void vgpu_on_cluster_arrival(const vgpu_warp *warp, uint32_t lanes, bool releases) {
    vgpu_release_into(&warp->block->cluster->checks->arrived, warp, lanes, releases);
}

void vgpu_on_cluster_phase_completed(vgpu_cluster *cluster) {
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        const vgpu_block *block = cluster->blocks[rank];
        for (uint32_t i = 0; i < block->warp_count; i++) {
            const vgpu_warp *warp = block->warps[i];
            if (existing_lanes(warp) & ~warp->live)
                vgpu_on_cluster_arrival(warp, existing_lanes(warp) & ~warp->live, true);
        }
    }
    vgpu_join_causality(&cluster->checks->completed, &cluster->checks->arrived);
}

void vgpu_on_cluster_barrier_passed(const vgpu_warp *warp, uint32_t lanes) {
    const vgpu_cluster *cluster = warp->block->cluster;
    member_of(warp->block)->phases_passed = cluster->phase;
    vgpu_acquire_from(&cluster->checks->completed, warp, lanes, true);
}

void vgpu_on_endless_cluster_barrier(const vgpu_warp *warp, const vgpu_instruction *wait,
                                     uint32_t lane) {
    static const char CAUSE[] =
        "Every thread of every block in the cluster must call cluster.sync(), or arrive and then "
        "wait. Move it out of any `if` or loop whose condition differs between them.";
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {
        FINDING_BARRIER, SEVERITY_ERROR, CAUSE, {vgpu_blamed_place(warp, lane, wait)}};
    vgpu_add_finding(checks, &key, 1, "In %s, %s waits for ever at its cluster's barrier%s.",
                     vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
                     async_of(warp)->arrived >> lane & 1 ? "" : ", where it has not arrived");
}

bool vgpu_ran_in_cluster(const vgpu_warp *warp, uint32_t time) {
    const vgpu_cluster *cluster = warp->block->cluster;
    vgpu_block_turn turn;
    if (!cluster || !vgpu_block_turn_at(checks_of(warp), time, &turn))
        return false;
    for (uint32_t rank = 0; rank < cluster->size; rank++)
        if (block_order_of(cluster->blocks[rank])->born == turn.born)
            return true;
    return false;
}

// By the cluster's barrier, or by having synchronised with any of its threads in another way.
static bool is_known_to_have_started(const vgpu_warp *warp, uint32_t lane,
                                     const vgpu_block *target) {
    member_checks *own = member_of(warp->block);
    const uint32_t born = block_order_of(target)->born;
    if (own->phases_passed)
        return true;
    for (uint32_t member = 0; member <= ACTOR_BLOCK && !(own->known_to_start >> target->rank & 1);
         member++)
        if (vgpu_knows(warp, lane, actor_in_block(born, member), born))
            own->known_to_start |= 1U << target->rank;
    return own->known_to_start >> target->rank & 1;
}

static void report(const vgpu_warp *warp, uint32_t lane, const remote_access *access,
                   const vgpu_block *target, const char *fault, const char *cause) {
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {FINDING_RACE, SEVERITY_ERROR, cause, {access->place}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    vgpu_add_finding(checks, &key, 1, "In %s, %s uses %s of its cluster's block of rank %u, %s.",
                     vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
                     vgpu_region_phrase(access->array).text, target->rank, fault);
}

void vgpu_check_remote_access(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes,
                              uint64_t address) {
    const vgpu_block *target = block_holding(warp->block, address);
    const uint32_t first = first_lane(lanes);
    remote_access access = {.time = checks_of(warp)->history.now,
                            .place = vgpu_blamed_place(warp, first, at),
                            .array = shared_array_near(warp, address)};
    if (!is_known_to_have_started(warp, first, target))
        report(warp, first, &access, target, "which may not have started yet", NOT_STARTED_CAUSE);
    if (!(target->cluster->running >> target->rank & 1))
        report(warp, first, &access, target, "which has exited", EXITED_CAUSE);
    remote_access **accesses = &member_of(target)->from[warp->block->rank];
    if (!*accesses)
        *accesses = vgpu_needed(calloc(warp->block->launch->block_threads, sizeof access));
    FOR_EACH_LANE (lane, lanes) {
        access.phase = target->cluster->phase + (async_of(warp)->arrived >> lane & 1);
        (*accesses)[warp->index * LANES + lane] = access;
    }
}

// A block lasts as long as any of its threads does. `*witness` is the one to ask first.
static bool precedes_exit(const vgpu_block *block, uint32_t time, uint32_t thread,
                          uint32_t *witness) {
    const uint32_t threads = block->launch->block_threads;
    for (uint32_t tried = 0; tried < threads; tried++, *witness = (*witness + 1) % threads)
        if (vgpu_relation_to(block->warps[*witness / LANES], *witness % LANES, time, thread,
                             false) == ORDERED)
            return true;
    return false;
}

void vgpu_check_exit_from_cluster(const vgpu_block *block) {
    const member_checks *own = member_of(block);
    uint32_t witness = 0;
    for (uint32_t rank = 0; rank < block->cluster->size; rank++) {
        const vgpu_block *source = block->cluster->blocks[rank];
        for (uint32_t thread = 0; own->from[rank] && thread < block->launch->block_threads;
             thread++) {
            const remote_access *access = &own->from[rank][thread];
            if (!access->time || access->phase < own->phases_passed ||
                precedes_exit(block, access->time, thread, &witness))
                continue;
            report(source->warps[thread / LANES], thread % LANES, access, block,
                   "which may have exited by then", EXITED_CAUSE);
            break;
        }
    }
}
