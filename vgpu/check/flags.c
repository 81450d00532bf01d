#include "check/flags.h"

#include <stdlib.h>

#include "check/state.h"
#include "exec/access.h"
#include "exec/async/clusters.h"

// What has been released to one block's threads, or to those of the cluster that it leads, in a
// kernel that uses such a scope.
typedef struct block_release {
    uint32_t born;
    vgpu_vector_clock *clocks[IN_DEVICE];
    struct block_release *next; // an older block's
} block_release;

typedef struct vgpu_flag {
    uint32_t time;   // of its latest release
    uint64_t writer; // of that
    bool is_lock;
    vgpu_vector_clock *clock; // for the whole device
    block_release *blocks;
    vgpu_vector_clock *finished_reads;
    uint64_t word;
    struct vgpu_flag *next;
} flag;

typedef struct {
    const vgpu_access *access;
    uint32_t lane;
    uint64_t offset;
} lane_access;

static void reset(flag *f) {
    vgpu_vector_clear(&f->clock);
    vgpu_vector_clear(&f->finished_reads);
    while (f->blocks) {
        block_release *old = f->blocks;
        f->blocks = old->next;
        vgpu_vector_clear(&old->clocks[IN_BLOCK]);
        vgpu_vector_clear(&old->clocks[IN_CLUSTER]);
        free(old);
    }
    f->is_lock = false;
}

void vgpu_forget_flags(vgpu_shadow *shadow) {
    while (shadow->flags) {
        flag *old = shadow->flags;
        shadow->flags = old->next;
        shadow->flag_of_word[old->word] = NULL;
        reset(old);
        free(old);
    }
}

static flag *find_flag(const lane_access *a) {
    const vgpu_shadow *shadow = a->access->region->shadow;
    const vgpu_checks *checks = checks_of(a->access->warp);
    const uint64_t word = a->offset / 4;
    flag *f = shadow->flags ? shadow->flag_of_word[word] : NULL;
    if (!f)
        return NULL;
    // A weak store ends the release sequence, and what all have waited for says nothing new.
    const vgpu_cells *stores = &shadow->cells[first_cell(CLASS_STORES)];
    const bool overwritten =
        stores->times && stores->times[word] > f->time &&
        vgpu_line_of(checks, stores->who[word])->site->strength == STRENGTH_WEAK;
    if (overwritten || f->time < checks->history.settled)
        reset(f);
    return f;
}

static flag *new_flag(vgpu_shadow *shadow, uint64_t word) {
    if (!shadow->flag_of_word)
        shadow->flag_of_word = vgpu_needed(vgpu_zeroed_bytes(shadow->words * sizeof(flag *)));
    flag *f = vgpu_needed(malloc(sizeof *f));
    *f = (flag){.word = word, .next = shadow->flags};
    return shadow->flags = shadow->flag_of_word[word] = f;
}

// Where the block's release is, or belongs.
static block_release **place_for_block(flag *f, uint32_t born) {
    block_release **link = &f->blocks;
    while (*link && (*link)->born > born)
        link = &(*link)->next;
    return link;
}

static uint32_t leader_of(const vgpu_block *block, int scope) {
    return block_order_of(scope == IN_CLUSTER && block->cluster ? block->cluster->blocks[0] : block)
        ->born;
}

static vgpu_vector_clock *released_within(flag *f, const vgpu_block *block, int scope) {
    const block_release *found = *place_for_block(f, leader_of(block, scope));
    return found && found->born == leader_of(block, scope) ? found->clocks[scope] : NULL;
}

static vgpu_vector_clock **clock_within(flag *f, const vgpu_block *block, int scope) {
    const uint32_t born = leader_of(block, scope);
    block_release **link = place_for_block(f, born);
    if (!*link || (*link)->born != born) {
        block_release *added = vgpu_needed(malloc(sizeof *added));
        *added = (block_release){.born = born, .next = *link};
        *link = added;
    }
    return &(*link)->clocks[scope];
}

static void acquire(const lane_access *a, flag *f) {
    const vgpu_warp *warp = a->access->warp;
    const vgpu_ordering ordering = a->access->site->ordering;
    vgpu_vector_clock *released[SCOPES] = {
        [IN_BLOCK] = released_within(f, warp->block, IN_BLOCK),
        [IN_CLUSTER] = warp->block->cluster ? released_within(f, warp->block, IN_CLUSTER) : NULL,
        [IN_DEVICE] = f->clock};
    const bool at_once = ordering.acquires || (!ordering.is_stated && !f->is_lock);
    if (f->finished_reads) {
        vgpu_vector_join(&order_of(warp)->finished_reads, f->finished_reads);
        block_order_of(warp->block)->has_clocks = true;
    }
    for (int scope = 0; scope <= reach_of(ordering); scope++) {
        if (!released[scope])
            continue;
        vgpu_causality *causality = &vgpu_order_of_thread(warp, a->lane)->causality;
        vgpu_vector_join(at_once ? &causality->known.acquired : &causality->pending[scope],
                         released[scope]);
    }
}

static uint64_t value_now(const lane_access *a) {
    return read_element(a->access->region->bytes + a->offset,
                        a->access->site->size / a->access->site->elements);
}

// If the write gives back a lock that the thread took, forgets it and returns true.
static bool unlock(const lane_access *a, vgpu_thread_order *thread, vgpu_held_lock *found) {
    const uint64_t address = a->access->region->address + a->offset;
    vgpu_held_lock *const end = thread->locks + TRACKED_LOCKS;
    for (vgpu_held_lock *lock = thread->locks; lock < end; lock++) {
        if (lock->taken_at && lock->address == address && lock->free_value == value_now(a)) {
            *found = *lock;
            memmove(lock, lock + 1, (end - lock - 1) * sizeof *lock);
            end[-1] = (vgpu_held_lock){0};
            return true;
        }
    }
    return false;
}

static void take_lock(const lane_access *a) {
    const vgpu_access *access = a->access;
    const void *old = operand_of(access->warp, access->instruction, 0);
    vgpu_held_lock *locks = vgpu_order_of_thread(access->warp, a->lane)->locks;
    memmove(locks + 1, locks, (TRACKED_LOCKS - 1) * sizeof *locks);
    locks[0] = (vgpu_held_lock){.address = access->region->address + a->offset,
                                .free_value = lane_value(old, a->lane, access->site->size == 8),
                                .taken_at = vgpu_tick(&checks_of(access->warp)->history)};
    for (int scope = 0; scope <= reach_of(access->site->ordering); scope++)
        locks[0].acquired_at[scope] = access->site->ordering.acquires ? locks[0].taken_at : 0;
}

static uint64_t actor_of(const lane_access *a) {
    const vgpu_warp *warp = a->access->warp;
    return actor_in_block(block_order_of(warp->block)->born, warp->index * LANES + a->lane);
}

// `lock` is zeros unless the write unlocks one.
static void publish(const lane_access *a, int scope, const vgpu_held_lock *lock,
                    vgpu_vector_clock **into) {
    const vgpu_warp *warp = a->access->warp;
    const vgpu_thread_order *thread = vgpu_order_of_thread(warp, a->lane);
    const vgpu_knowledge *of_block = &block_order_of(warp->block)->causality.fenced[scope];
    vgpu_knowledge before = {0};
    vgpu_epoch own = {.time = thread->fenced_at[scope]};
    if (a->access->site->ordering.releases) {
        vgpu_add_predecessors(warp, a->lane, &before);
        own.time = vgpu_tick(&checks_of(warp)->history);
    } else {
        vgpu_vector_join(&before.acquired, thread->causality.fenced[scope].acquired);
        vgpu_vector_join(&before.own, thread->causality.fenced[scope].own);
    }
    if (lock->taken_at && lock->taken_at < own.time) {
        own.gap_start = lock->taken_at;
        own.gap_end = lock->acquired_at[scope] ? lock->acquired_at[scope] : own.time;
    }
    vgpu_vector_join(into, of_block->acquired);
    vgpu_vector_join(into, before.acquired);
    vgpu_vector_join(into, of_block->own);
    vgpu_vector_join(into, before.own);
    vgpu_vector_raise(into, actor_of(a), own);
    vgpu_vector_clear(&before.acquired);
    vgpu_vector_clear(&before.own);
}

static bool may_publish(const lane_access *a) {
    const vgpu_warp *warp = a->access->warp;
    const vgpu_causality *of_block = &block_order_of(warp->block)->causality;
    return a->access->site->ordering.releases || order_of(warp)->with_clocks >> a->lane & 1 ||
           of_block->fenced[IN_BLOCK].own || of_block->fenced[IN_DEVICE].own;
}

static void publish_finished_reads(const lane_access *a, flag *f) {
    const vgpu_order *order = order_of(a->access->warp);
    const vgpu_block_order *shared = block_order_of(a->access->warp->block);
    vgpu_vector_join(&f->finished_reads, shared->finished_reads);
    vgpu_vector_join(&f->finished_reads, order->finished_reads);
    vgpu_vector_raise(&f->finished_reads, actor_in_block(shared->born, ACTOR_BLOCK),
                      (vgpu_epoch){.time = order->block_synced});
}

// Returns whether it unlocked.
static bool release(const lane_access *a, flag *f) {
    const vgpu_warp *warp = a->access->warp;
    vgpu_held_lock lock = {0};
    const bool unlocks = unlock(a, vgpu_order_of_thread(warp, a->lane), &lock);
    f->is_lock |= unlocks;
    if (warp->block->launch->checks->order.has_block_scope)
        publish(a, IN_BLOCK, &lock, clock_within(f, warp->block, IN_BLOCK));
    if (warp->block->cluster && reach_of(a->access->site->ordering) >= IN_CLUSTER)
        publish(a, IN_CLUSTER, &lock, clock_within(f, warp->block, IN_CLUSTER));
    if (reach_of(a->access->site->ordering) == IN_DEVICE)
        publish(a, IN_DEVICE, &lock, &f->clock);
    return unlocks;
}

// The host's own flags leave no trace, but it may have waited for anything that has ended.
static void acquire_from_host(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    if (checks->history.settled >= vgpu_current_operation(checks)->began ||
        !vgpu_awaits(checks, site_checks_of(access)->who))
        return;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern))
        vgpu_add_timelines(&vgpu_order_of_thread(access->warp, lane)->causality.known.own,
                           &checks->history.ended);
}

// Returns whether it published anything.
static bool write_flag(const lane_access *a, flag *f, bool *unlocks) {
    const vgpu_access *access = a->access;
    const vgpu_kernel_order kernel = access->warp->block->launch->checks->order;
    const bool is_store = access->site->kind == ACCESS_STORE;
    // A store starts afresh, but goes on with its own thread's release pattern.
    if (f && is_store && f->writer != actor_of(a))
        reset(f);
    const bool releases = kernel.releases && may_publish(a);
    const bool tells_of_reads =
        kernel.looks_back && is_store && access->region->kind != REGION_SHARED;
    if (!releases && !tells_of_reads)
        return false;
    f = f ? f : new_flag(access->region->shadow, a->offset / 4);
    if (releases)
        *unlocks = release(a, f);
    if (tells_of_reads)
        publish_finished_reads(a, f);
    f->time = checks_of(access->warp)->history.now;
    f->writer = actor_of(a);
    return true;
}

void vgpu_release_and_acquire(const vgpu_access *access, uint32_t changed) {
    const vgpu_site *site = access->site;
    const bool is_update = site->kind == ACCESS_ATOMIC;
    const bool reads =
        site->kind != ACCESS_STORE && (!site->result_unused || site->ordering.acquires);
    const bool swaps = is_update && site->operation == ATOMIC_COMPARE_AND_SWAP;
    const bool may_lock = is_update && reads && (swaps || site->operation == ATOMIC_EXCHANGE) &&
                          access->warp->block->launch->checks->order.releases;
    if (reads && access->region->address < DEVICE_WINDOW)
        acquire_from_host(access);
    bool published = false;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const lane_access a = {access, lane, access->origin + access->pattern->offsets[lane]};
        const bool has_changed = changed >> lane & 1;
        bool unlocks = false;
        flag *f = find_flag(&a);
        if (f && reads)
            acquire(&a, f);
        if (site->kind != ACCESS_LOAD && (!swaps || has_changed))
            published |= write_flag(&a, f, &unlocks);
        if (may_lock && has_changed && !unlocks)
            take_lock(&a);
    }
    if (published)
        vgpu_tick(&checks_of(access->warp)->history);
}
