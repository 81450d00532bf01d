// Follows a launch's threads: the bytes that they read and write, and how they share the work.
#include "device/lineage/graph.h"

#include <sys/param.h>

#include "exec/held_stores.h"

// What the threads of a resident block have done so far.
typedef struct vgpu_block_work {
    const vgpu_block *block;
    uint64_t index;
    uint32_t warp_count;
    uint32_t readers[MOST_WARPS]; // lanes that have read global memory
    uint32_t chains[MOST_WARPS][LANES], load_bytes[MOST_WARPS][LANES];
} block_work;

// Where what a launch's threads do is noted. A batch's worker may change nothing of the lineage,
// and keeps its own notes until the batch is committed.
typedef struct {
    vgpu_device *device;
    vgpu_node *launch;
    vgpu_method_counts *counts;
    struct worker_notes *worker; // NULL outside a batch
} follower;

enum { RECENT_STAMPS = 64 };

typedef struct worker_notes {
    follower follower;
    vgpu_method_counts counts;
    block_work work;
    const vgpu_region *region; // the latest that it read, and its stamps
    const vgpu_stamps *stamps;
    vgpu_stamp *sources, recent[RECENT_STAMPS]; // those among the sources
    uint32_t source_count;
    vgpu_arena arena;
} worker_notes;

static void finish_block(void *value, void *context) {
    block_work *work = value;
    vgpu_method_counts *counts = context;
    uint32_t longest = 0, most_loaded = 0;
    for (uint32_t warp = 0; warp < work->warp_count; warp++) {
        counts->working_threads += lane_count(work->readers[warp]);
        work->readers[warp] = 0;
        FOR_ALL_LANES (lane) {
            longest = MAX(longest, work->chains[warp][lane]);
            most_loaded = MAX(most_loaded, work->load_bytes[warp][lane]);
            work->chains[warp][lane] = work->load_bytes[warp][lane] = 0;
        }
    }
    counts->busiest_thread_load_bytes = MAX(counts->busiest_thread_load_bytes, most_loaded);
    counts->block_chains += longest;
    counts->longest_chain = MAX(counts->longest_chain, longest);
}

static block_work *resident_work(vgpu_lineage *lineage, vgpu_node *launch,
                                 const vgpu_block *block) {
    block_work *work = lineage->latest_block;
    if (!work || work->block != block)
        work = vgpu_map_get(&launch->blocks, (uintptr_t)block);
    if (!work) {
        work = NEW(block_work, .block = block, .index = block->index);
        vgpu_map_put(&launch->blocks, (uintptr_t)block, work);
    }
    return lineage->latest_block = work;
}

// One vgpu_block serves block after block of the grid.
static block_work *work_of(const follower *f, const vgpu_block *block) {
    block_work *work =
        f->worker ? &f->worker->work : resident_work(f->device->lineage, f->launch, block);
    if (work->index != block->index) {
        finish_block(work, f->counts);
        work->index = block->index;
    }
    work->warp_count = block->warp_count;
    return work;
}

static void add_to_lanes(uint32_t counts[LANES], uint32_t mask, uint32_t amount) {
    FOR_ALL_LANES (lane)
        counts[lane] += mask & LANE_BIT[lane] ? amount : 0;
}

static void count_shared(vgpu_method_counts *counts, const vgpu_site *site, uint32_t lanes) {
    if (site->kind == ACCESS_LOAD)
        counts->shared_load_bytes += (uint64_t)lanes * site->size;
    else if (site->kind == ACCESS_STORE)
        counts->shared_store_bytes += (uint64_t)lanes * site->size;
}

static void note_source(const follower *f, vgpu_stamp stamp) {
    worker_notes *notes = f->worker;
    if (!notes) {
        vgpu_note_source(f->device->lineage, f->launch, stamp);
    } else if (notes->recent[stamp / 2 % RECENT_STAMPS] != stamp) {
        notes->recent[stamp / 2 % RECENT_STAMPS] = stamp;
        *ARENA_PUSH(&notes->arena, notes->sources, notes->source_count) = stamp;
    }
}

// NULL if it has none.
static const vgpu_stamps *stamps_to_read(const follower *f, const vgpu_region *region) {
    worker_notes *notes = f->worker;
    if (!notes)
        return vgpu_stamps_of(f->device->lineage, region);
    if (notes->region != region)
        notes->stamps = vgpu_find_stamps(f->device->lineage, region);
    notes->region = region;
    return notes->stamps;
}

// Lanes whose accesses all lie in one region, from `start` up to `end`.
typedef struct {
    const vgpu_region *region;
    uint64_t start, end;
    const uint64_t *addresses;
    uint32_t lanes, size;
} lane_group;

// Returns how many of the lanes read something that a kernel made. Mostly one operation wrote all
// that they read, and all that lies between.
static uint32_t follow_reads(const follower *f, const lane_group *group) {
    const vgpu_stamps *stamps = stamps_to_read(f, group->region);
    if (!stamps)
        return 0;
    const uint64_t base = group->region->address;
    const bool is_compact = !stamps->lines || group->end - group->start <= 64 * LANES;
    vgpu_stamp stamp;
    if (is_compact && vgpu_run_of_stamp(stamps, group->start - base, group->end - base, &stamp) ==
                          group->end - base) {
        note_source(f, stamp);
        return vgpu_is_kernel_made(stamp) ? lane_count(group->lanes) : 0;
    }
    uint32_t kernel_made = 0;
    FOR_EACH_LANE (lane, group->lanes) {
        for (uint64_t at = group->addresses[lane] - base, end = at + group->size; at < end;) {
            at = vgpu_run_of_stamp(stamps, at, end, &stamp);
            note_source(f, stamp);
            kernel_made |= (uint32_t)vgpu_is_kernel_made(stamp) << lane;
        }
    }
    return lane_count(kernel_made);
}

// Neighbouring lanes' bytes are stamped as one range.
static void follow_writes(const follower *f, const lane_group *group) {
    vgpu_range bytes = {0};
    f->launch->kernel = f->launch->name;
    FOR_EACH_LANE (lane, group->lanes) {
        if (group->addresses[lane] != bytes.address + bytes.size) {
            vgpu_note_computed(f->device, f->launch, group->region, bytes);
            bytes = (vgpu_range){group->addresses[lane], 0};
        }
        bytes.size += group->size;
    }
    vgpu_note_computed(f->device, f->launch, group->region, bytes);
}

static lane_group group_of(const uint64_t addresses[LANES], uint32_t lanes, uint32_t size) {
    uint64_t lowest = UINT64_MAX, highest = 0;
    FOR_EACH_LANE (lane, lanes) {
        lowest = MIN(lowest, addresses[lane]);
        highest = MAX(highest, addresses[lane]);
    }
    return (lane_group){NULL, lowest, highest + size, addresses, lanes, size};
}

static void follow_group(const follower *f, const lane_group *group, vgpu_access_kind kind) {
    const uint32_t reloading = kind == ACCESS_STORE ? 0 : follow_reads(f, group);
    if (kind == ACCESS_LOAD)
        f->counts->reloads += reloading;
    else
        follow_writes(f, group);
}

// Returns the lanes that reached global memory. The checkers deal with stray addresses.
static uint32_t follow_lanes(const follower *f, const vgpu_warp *warp, const vgpu_site *site,
                             lane_group group) {
    group.region = vgpu_region_near(gpu_of(warp), group.start);
    if (group.region && group.end > group.start &&
        vgpu_region_holds(group.region, group.start, group.end - group.start)) {
        if (group.region->kind == REGION_PARAMETERS)
            return 0;
        // A batch's writes are followed when they are applied.
        if (site->kind == ACCESS_LOAD || !f->worker)
            follow_group(f, &group, site->kind);
        return group.region->kind == REGION_CONSTANT ? 0 : group.lanes;
    }
    if (lane_count(group.lanes) == 1) {
        count_shared(f->counts, site, in_window(group.start, SHARED_WINDOW));
        return 0;
    }
    uint32_t global = 0;
    FOR_EACH_LANE (lane, group.lanes)
        global |= follow_lanes(f, warp, site, group_of(group.addresses, 1U << lane, group.size));
    return global;
}

static void follow_access(const follower *f, block_work *work, const vgpu_warp *warp,
                          const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_site *site = instruction->site;
    uint64_t addresses[LANES];
    FOR_ALL_LANES (lane)
        addresses[lane] = address_of(warp, instruction, lane, false);
    // Nothing shows that other blocks leave the bytes of a hoisted load alone.
    if (f->worker && site->is_hoisted && !in_window(addresses[first_lane(mask)], SHARED_WINDOW))
        vgpu_spoil_batch(warp);
    const lane_group group = group_of(addresses, mask, site->size);
    const uint32_t global = follow_lanes(f, warp, site, group);
    // One thread starts a bulk copy, but it does none of the work, and all get the data.
    if (site->is_bulk) {
        for (uint32_t i = 0; i < work->warp_count && global && site->kind != ACCESS_STORE; i++)
            work->readers[i] |= warp->block->warps[i]->live;
        return;
    }
    if (site->kind == ACCESS_LOAD && group.end - group.start == site->size)
        f->counts->broadcast_load_bytes += (uint64_t)lane_count(global) * site->size;
    if (site->kind != ACCESS_STORE)
        work->readers[warp->index] |= global;
    // A thread that polls a flag is waiting, not working.
    if (site->kind == ACCESS_LOAD && site->strength == STRENGTH_WEAK && !site->is_echo)
        add_to_lanes(work->load_bytes[warp->index], global, site->size);
}

HOT bool is_followed(const vgpu_instruction *instruction) {
    return instruction->flops || instruction->accesses_memory ||
           instruction->control == CONTROL_COLLECTIVE;
}

static void follow_instruction(const follower *f, const vgpu_warp *warp,
                               const vgpu_instruction *instruction, uint32_t mask) {
    block_work *work = work_of(f, warp->block);
    if (instruction->control == CONTROL_COLLECTIVE)
        f->counts->collectives += lane_count(mask);
    if (!instruction->accesses_memory)
        add_to_lanes(work->chains[warp->index], mask, instruction->flops);
    else if (instruction->site->short_address)
        count_shared(f->counts, instruction->site, lane_count(mask));
    else
        follow_access(f, work, warp, instruction, mask);
}

static follower follower_of_launch(vgpu_device *device) {
    vgpu_node *launch = vgpu_node_of(device, device->queue.running);
    return (follower){device, launch, &launch->method, NULL};
}

void vgpu_lineage_instruction(void *context, const vgpu_warp *warp,
                              const vgpu_instruction *instruction, uint32_t mask) {
    if (is_followed(instruction)) {
        const follower f = follower_of_launch(context);
        follow_instruction(&f, warp, instruction, mask);
    }
}

static void *open_notes(void *context) {
    worker_notes *notes = vgpu_needed(calloc(1, sizeof *notes));
    notes->follower = follower_of_launch(context);
    notes->follower.counts = &notes->counts;
    notes->follower.worker = notes;
    return notes;
}

static void note_instruction(void *notes, const vgpu_warp *warp,
                             const vgpu_instruction *instruction, uint32_t mask) {
    if (is_followed(instruction))
        follow_instruction(&((worker_notes *)notes)->follower, warp, instruction, mask);
}

void vgpu_add_method_counts(vgpu_method_counts *into, const vgpu_method_counts *more) {
    into->shared_load_bytes += more->shared_load_bytes;
    into->shared_store_bytes += more->shared_store_bytes;
    into->broadcast_load_bytes += more->broadcast_load_bytes;
    into->reloads += more->reloads;
    into->collectives += more->collectives;
    into->working_threads += more->working_threads;
    into->block_chains += more->block_chains;
    into->longest_chain = MAX(into->longest_chain, more->longest_chain);
    into->busiest_thread_load_bytes =
        MAX(into->busiest_thread_load_bytes, more->busiest_thread_load_bytes);
}

static void commit_notes(void *context) {
    worker_notes *notes = context;
    vgpu_node *launch = notes->follower.launch;
    vgpu_method_counts *own = &notes->counts;
    finish_block(&notes->work, own);
    vgpu_add_method_counts(&launch->method, own);
    *own = (vgpu_method_counts){0};
    for (uint32_t i = 0; i < notes->source_count; i++)
        vgpu_note_source(notes->follower.device->lineage, launch, notes->sources[i]);
    vgpu_arena_free(&notes->arena);
    notes->sources = NULL;
    notes->source_count = 0;
    notes->region = NULL; // the batch's writes may give it stamps
}

static void close_notes(void *notes) {
    vgpu_arena_free(&((worker_notes *)notes)->arena);
    free(notes);
}

static void follow_held_store(void *context, const vgpu_held_store *store) {
    const follower f = follower_of_launch(context);
    uint64_t addresses[LANES];
    FOR_ALL_LANES (lane)
        addresses[lane] = store->region->address + store->origin + store->pattern->offsets[lane];
    lane_group group = group_of(addresses, pattern_lanes(store->pattern), store->site->size);
    group.region = store->region;
    follow_group(&f, &group, store->site->kind);
}

const vgpu_batch_hooks VGPU_LINEAGE_IN_BATCHES = {open_notes, note_instruction, commit_notes,
                                                  close_notes, follow_held_store};

void vgpu_lineage_count_launch(vgpu_device *device, const vgpu_work *work,
                               const vgpu_launch *launch) {
    if (!device->lineage)
        return;
    vgpu_node *node = vgpu_node_of(device, work);
    vgpu_map_each(&node->blocks, finish_block, &node->method);
    vgpu_map_clear(&node->blocks);
    device->lineage->latest_block = NULL;
    node->kernel = node->name;
    node->computes = true;
    node->in_library = launch->kernel->facts.in_library;
    node->threads = launch->grid_blocks * launch->block_threads;
    vgpu_counts_of_launch(launch, node->counts);
}
