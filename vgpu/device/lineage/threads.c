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

static void follow_bytes(vgpu_device *device, vgpu_node *launch, const vgpu_site *site,
                         const vgpu_region *region, uint64_t address, vgpu_stamp *stamps) {
    if (site->kind != ACCESS_STORE) {
        bool kernel_made = vgpu_note_read(device->lineage, launch, stamps, site->size);
        launch->method.reloads += kernel_made && site->kind == ACCESS_LOAD;
    }
    if (site->kind == ACCESS_LOAD)
        return;
    for (uint32_t i = 0; i < site->size; i++)
        stamps[i] = vgpu_stamp_of(launch, true);
    if (vgpu_is_host_visible(region))
        vgpu_note_host_write(device, launch, region, (vgpu_range){address, site->size});
}

// Returns the lanes that reached global memory. The checkers deal with stray addresses.
static uint32_t follow_access(vgpu_device *device, vgpu_node *launch, const vgpu_warp *warp,
                              const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_site *site = instruction->site;
    const uint64_t first = address_of(warp, instruction, first_lane(mask), false);
    const vgpu_region *region = NULL;
    vgpu_stamp *stamps = NULL;
    uint32_t global = 0;
    bool is_broadcast = true;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t address = address_of(warp, instruction, lane, false);
        is_broadcast &= address == first;
        if (!region || !vgpu_region_holds(region, address, site->size)) {
            count_shared(launch, site, in_window(address, SHARED_WINDOW));
            region = vgpu_region_near(device->gpu, address);
            if (!region || !vgpu_region_holds(region, address, site->size) ||
                region->kind == REGION_PARAMETERS) {
                region = NULL;
                continue;
            }
            stamps = vgpu_stamps_at(device->lineage, region, region->address);
        }
        follow_bytes(device, launch, site, region, address, stamps + (address - region->address));
        global |= region->kind == REGION_CONSTANT ? 0 : 1U << lane;
    }
    if (is_broadcast && site->kind == ACCESS_LOAD)
        launch->method.broadcast_load_bytes += (uint64_t)lane_count(global) * site->size;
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
    uint32_t global = follow_access(device, launch, warp, instruction, mask);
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
