// Follows a launch's threads: the bytes that they read and write, and how they share the work.
#include "device/lineage/graph.h"

#include <sys/param.h>

#include "exec/access.h"

// What the threads of a resident block have done so far.
typedef struct vgpu_block_work {
    const vgpu_block *block;
    uint64_t index;
    uint32_t warp_count;
    uint32_t readers[MOST_WARPS]; // lanes that have read global memory
    uint32_t chains[MOST_WARPS][LANES], load_bytes[MOST_WARPS][LANES];
} block_work;

static void finish_block(void *value, void *launch) {
    block_work *work = value;
    vgpu_method_counts *counts = &((vgpu_node *)launch)->method;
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

// One vgpu_block serves block after block of the grid.
static block_work *work_of(vgpu_lineage *lineage, vgpu_node *launch, const vgpu_block *block) {
    block_work *work = lineage->latest_block;
    if (!work || work->block != block)
        work = vgpu_map_get(&launch->blocks, (uintptr_t)block);
    if (!work) {
        work = NEW(block_work, block, block->index, .warp_count = block->warp_count);
        vgpu_map_put(&launch->blocks, (uintptr_t)block, work);
    }
    if (work->index != block->index) {
        finish_block(work, launch);
        work->index = block->index;
    }
    return lineage->latest_block = work;
}

static void add_to_lanes(uint32_t counts[LANES], uint32_t mask, uint32_t amount) {
    FOR_ALL_LANES (lane)
        counts[lane] += mask & LANE_BIT[lane] ? amount : 0;
}

static void count_shared(vgpu_node *launch, const vgpu_site *site, uint32_t lanes) {
    if (site->kind == ACCESS_LOAD)
        launch->method.shared_load_bytes += (uint64_t)lanes * site->size;
    else if (site->kind == ACCESS_STORE)
        launch->method.shared_store_bytes += (uint64_t)lanes * site->size;
}

// Neighbouring lanes mostly read what one operation wrote, which needs noting only once. `noted` is
// the stamp of the latest such bytes, or 0.
HOT void follow_read(vgpu_lineage *lineage, vgpu_node *launch, const vgpu_site *site,
                     const vgpu_stamp *stamps, uint32_t size, vgpu_stamp *noted) {
    vgpu_stamp differences = 0;
    for (uint32_t i = 0; i < size; i++)
        differences |= stamps[i] ^ *noted;
    bool kernel_made = vgpu_is_kernel_made(*noted);
    if (RARELY(differences)) {
        kernel_made = vgpu_note_read(lineage, launch, stamps, size);
        *noted = stamps[0];
    }
    launch->method.reloads += kernel_made && site->kind == ACCESS_LOAD;
}

HOT void follow_write(vgpu_device *device, vgpu_node *launch, const vgpu_region *region,
                      vgpu_range bytes, vgpu_stamp *stamps) {
    const vgpu_stamp stamp = vgpu_stamp_of(launch, true);
    for (uint32_t i = 0; i < bytes.size; i++)
        stamps[i] = stamp;
    if (vgpu_is_host_visible(region))
        vgpu_note_host_write(device, launch, region, bytes);
}

// Returns the lanes that reached global memory. The checkers deal with stray addresses.
HOT uint32_t follow_access(vgpu_device *device, vgpu_node *launch, const vgpu_warp *warp,
                           const vgpu_instruction *instruction, uint32_t mask, uint32_t size) {
    const vgpu_site *site = instruction->site;
    const uint64_t first = address_of(warp, instruction, first_lane(mask), false);
    const vgpu_region *region = NULL;
    uint64_t start = 0, places = 0; // where in that region an access of this size may begin
    vgpu_stamp *stamps = NULL, noted = 0;
    uint32_t global = 0;
    bool is_broadcast = true;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t address = address_of(warp, instruction, lane, false);
        is_broadcast &= address == first;
        if (RARELY(address - start >= places)) {
            count_shared(launch, site, in_window(address, SHARED_WINDOW));
            region = vgpu_region_near(device->gpu, address);
            places = 0;
            if (!region || !vgpu_region_holds(region, address, size) ||
                region->kind == REGION_PARAMETERS)
                continue;
            start = region->address;
            places = region->size - size + 1;
            stamps = vgpu_stamps_at(device->lineage, region, start);
        }
        vgpu_stamp *own = stamps + (address - start);
        if (site->kind != ACCESS_STORE)
            follow_read(device->lineage, launch, site, own, size, &noted);
        if (site->kind != ACCESS_LOAD)
            follow_write(device, launch, region, (vgpu_range){address, size}, own);
        global |= region->kind == REGION_CONSTANT ? 0 : 1U << lane;
    }
    if (is_broadcast && site->kind == ACCESS_LOAD)
        launch->method.broadcast_load_bytes += (uint64_t)lane_count(global) * size;
    return global;
}

void vgpu_lineage_instruction(void *context, const vgpu_warp *warp,
                              const vgpu_instruction *instruction, uint32_t mask) {
    const bool is_collective = instruction->control == CONTROL_COLLECTIVE;
    if (!instruction->flops && !instruction->accesses_memory && !is_collective)
        return;
    vgpu_device *device = context;
    vgpu_node *launch = vgpu_node_of(device, device->queue.running);
    block_work *work = work_of(device->lineage, launch, warp->block);
    if (is_collective)
        launch->method.collectives += lane_count(mask);
    if (!instruction->accesses_memory) {
        add_to_lanes(work->chains[warp->index], mask, instruction->flops);
        return;
    }
    const vgpu_site *site = instruction->site;
    if (site->short_address) {
        count_shared(launch, site, lane_count(mask));
        return;
    }
    // The commonest size gets a copy of its own, with the loops over bytes unrolled.
    const uint32_t global =
        site->size == 4 ? follow_access(device, launch, warp, instruction, mask, 4)
                        : follow_access(device, launch, warp, instruction, mask, site->size);
    if (site->kind != ACCESS_STORE)
        work->readers[warp->index] |= global;
    // A thread that polls a flag is waiting, not working.
    if (site->kind == ACCESS_LOAD && site->strength == STRENGTH_WEAK && !site->is_echo)
        add_to_lanes(work->load_bytes[warp->index], global, site->size);
}

void vgpu_lineage_count_launch(vgpu_device *device, const vgpu_work *work,
                               const vgpu_launch *launch) {
    if (!device->lineage)
        return;
    vgpu_node *node = vgpu_node_of(device, work);
    vgpu_map_each(&node->blocks, finish_block, node);
    vgpu_map_clear(&node->blocks);
    device->lineage->latest_block = NULL;
    node->kernel = node->name;
    node->computes = true;
    node->in_library = launch->kernel->facts.in_library;
    node->threads = launch->grid_blocks * launch->block_threads;
    vgpu_counts_of_launch(launch, node->counts);
}
