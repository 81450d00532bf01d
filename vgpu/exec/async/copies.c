#include "exec/async/copies.h"

#include <stdlib.h>
#include <sys/param.h>

#include "exec/access.h"
#include "exec/helpers.h"

// A program need never wait for a copy to be complete, so a warp's oldest lands beyond this many.
enum { MOST_IN_FLIGHT = 256 };

static uint64_t *addresses_in(const vgpu_warp *warp, uint32_t slot) {
    return register_at(warp, slot);
}

static uint32_t word_in(const vgpu_warp *warp, uint32_t slot, uint32_t lane) {
    return lane_value(register_at(warp, slot), lane, false);
}

static void run_step(vgpu_warp *warp, const vgpu_instruction *step, uint32_t mask) {
    const vgpu_launch *launch = warp->block->launch;
    if (!mask)
        return;
    launch->tallies[step - launch->kernel->code].runs += lane_count(mask);
    run_helper(warp, step, mask);
}

// How many of these bytes lie inside an array. The steps report the others.
static uint32_t valid_size(const vgpu_warp *warp, uint64_t address, uint32_t size) {
    const vgpu_region *region = in_window(address, SHARED_WINDOW)
                                    ? shared_array_near(warp, address)
                                    : vgpu_region_near(gpu_of(warp), address);
    if (!region || !vgpu_region_holds(region, address, 0))
        return 0;
    return MIN(size, region->address + region->size - address);
}

static uint8_t *held_by(vgpu_copy *copy, uint32_t lane) {
    const uint32_t earlier_lanes = lane_count(copy->extent.lanes & ((1U << lane) - 1));
    return copy->held + (size_t)earlier_lanes * copy->held_bytes;
}

static uint8_t *destination_of(const vgpu_copy *copy, uint32_t lane) {
    const uint64_t address = copy->extent.addresses[DESTINATION][lane];
    const vgpu_region *array = shared_array_near(copy->warp, address);
    return array->bytes + (address - array->address);
}

static void land(vgpu_copy *copy, uint32_t lanes) {
    FOR_EACH_LANE (lane, copy->held_bytes ? lanes : 0)
        if (copy->extent.sizes[DESTINATION][lane])
            memcpy(destination_of(copy, lane), held_by(copy, lane),
                   copy->extent.sizes[DESTINATION][lane]);
    copy->pending &= ~lanes;
}

static void free_landed_copies(vgpu_async_warp *own) {
    own->last = NULL;
    for (vgpu_copy **link = &own->first; *link;) {
        vgpu_copy *copy = *link;
        if (copy->pending) {
            own->last = copy;
            link = &copy->next;
            continue;
        }
        *link = copy->next;
        own->in_flight--;
        vgpu_on_copy_freed(copy);
        free(copy);
    }
}

// Before the steps run. It keeps what they will overwrite.
static vgpu_copy *begin_copy(vgpu_warp *warp, const vgpu_instruction *at,
                             const vgpu_copy_extent *extent) {
    const vgpu_copy_plan *plan = at->detail;
    const bool holds_back =
        at[STEP_WRITE].site->kind == ACCESS_STORE && plan->completion != BY_BULK_GROUP;
    uint32_t held_bytes = 0;
    FOR_EACH_LANE (lane, holds_back ? extent->lanes : 0)
        held_bytes = MAX(held_bytes, extent->sizes[DESTINATION][lane]);
    vgpu_copy *copy =
        vgpu_needed(malloc(sizeof *copy + (size_t)lane_count(extent->lanes) * held_bytes));
    vgpu_async_warp *own = async_of(warp);
    if (own->in_flight == MOST_IN_FLIGHT) {
        vgpu_on_copy_forgotten(own->first);
        land(own->first, own->first->pending);
        free_landed_copies(own);
    }
    *copy = (vgpu_copy){.warp = warp,
                        .instruction = at,
                        .completion = plan->completion,
                        .serial = ++own->issued,
                        .pending = extent->lanes,
                        .extent = *extent,
                        .held_bytes = held_bytes};
    if (plan->completion != BY_MBARRIER)
        memcpy(copy->groups, own->committed[plan->completion], sizeof copy->groups);
    FOR_EACH_LANE (lane, held_bytes ? extent->lanes : 0)
        if (extent->sizes[DESTINATION][lane])
            memcpy(held_by(copy, lane), destination_of(copy, lane),
                   extent->sizes[DESTINATION][lane]);
    // It is listed at once, since a step may stop the launch.
    *(own->last ? &own->last->next : &own->first) = copy;
    own->last = copy;
    own->in_flight++;
    return copy;
}

// After the steps. It takes what they stored, and puts back what was there.
static void hold_back(vgpu_copy *copy) {
    FOR_EACH_LANE (lane, copy->held_bytes ? copy->extent.lanes : 0) {
        const uint32_t size = copy->extent.sizes[DESTINATION][lane];
        uint8_t *held = held_by(copy, lane), *stored = size ? destination_of(copy, lane) : NULL;
        for (uint32_t i = 0; i < size; i++) {
            const uint8_t byte = stored[i];
            stored[i] = held[i];
            held[i] = byte;
        }
    }
    vgpu_on_copy_issued(copy);
}

void vgpu_drop_copies(vgpu_block *block) {
    for (vgpu_async_warp *own = block->async->warps; own < block->async->warps + MOST_WARPS;
         own++) {
        for (vgpu_copy *copy = own->first; copy; copy = copy->next)
            copy->pending = 0;
        free_landed_copies(own);
    }
}

// The decoder has cleared the values. Whole words are loaded into them, and then single bytes.
static void read_short_sources(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    const vgpu_copy_plan *plan = at->detail;
    const vgpu_instruction *byte_step = at + STEP_READ_BYTE;
    for (uint32_t word = 0; word < at[STEP_READ].site->elements; word++) {
        uint32_t readers = 0;
        FOR_EACH_LANE (lane, lanes)
            readers |= (uint32_t)(word_in(warp, plan->read_size, lane) / 4 > word) << lane;
        run_step(warp, at + STEP_READ_WORDS + word, readers);
    }
    FOR_EACH_LANE (lane, lanes) {
        const uint32_t size = word_in(warp, plan->read_size, lane);
        for (uint32_t byte = size / 4 * 4; byte < size; byte++) {
            double_words_of(warp, byte_step, ADDRESS)[lane] =
                addresses_in(warp, plan->from)[lane] + byte;
            run_step(warp, byte_step, 1U << lane);
            words_of(warp, at + STEP_READ, (int)byte / 4)[lane] |=
                words_of(warp, byte_step, 0)[lane] << byte % 4 * 8;
        }
    }
}

void vgpu_copy_small(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_copy_plan *plan = instruction->detail;
    const uint32_t size = instruction[STEP_WRITE].site->size;
    vgpu_copy_extent extent = {.lanes = mask};
    uint32_t short_lanes = 0;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t to = addresses_in(warp, plan->to)[lane];
        extent.addresses[DESTINATION][lane] = to;
        extent.sizes[DESTINATION][lane] = valid_size(warp, to, size);
        if (!plan->from)
            continue;
        const uint32_t read = plan->read_size ? word_in(warp, plan->read_size, lane) : size;
        extent.addresses[SOURCE][lane] = addresses_in(warp, plan->from)[lane];
        extent.sizes[SOURCE][lane] = MIN(read, size);
        short_lanes |= (uint32_t)(read < size) << lane;
    }
    vgpu_copy *copy = begin_copy(warp, instruction, &extent);
    if (plan->from)
        run_step(warp, instruction + STEP_READ, mask & ~short_lanes);
    if (short_lanes)
        read_short_sources(warp, instruction, short_lanes);
    run_step(warp, instruction + STEP_WRITE, mask);
    hold_back(copy);
    FOR_EACH_LANE (lane, plan->barrier ? mask : 0)
        vgpu_complete_bytes(warp, instruction, lane, addresses_in(warp, plan->barrier)[lane], size,
                            copy->serial);
}

static void check_bulk_address(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                               const char *what, uint64_t value) {
    if (value % BULK_ALIGNMENT == 0)
        return;
    vgpu_on_misaligned_bulk_copy(warp, at, lane, what, value % BULK_ALIGNMENT);
    vgpu_stop(warp, VGPU_MISALIGNED_ADDRESS);
}

// The thread that issues it runs the steps for one piece after another.
static void copy_in_pieces(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane, uint64_t to,
                           uint64_t barrier) {
    const vgpu_copy_plan *plan = at->detail;
    const vgpu_instruction *read = at + STEP_READ, *write = at + STEP_WRITE;
    const uint64_t from = addresses_in(warp, plan->from)[lane];
    const uint32_t size = word_in(warp, plan->size, lane) / BULK_ALIGNMENT * BULK_ALIGNMENT;
    vgpu_copy_extent extent = {.lanes = 1U << lane};
    extent.addresses[DESTINATION][lane] = to;
    extent.addresses[SOURCE][lane] = from;
    extent.sizes[DESTINATION][lane] = valid_size(warp, to, size);
    extent.sizes[SOURCE][lane] = valid_size(warp, from, size);
    vgpu_copy *copy = begin_copy(warp, at, &extent);
    for (uint64_t done = 0; done < size; done += write->site->size) {
        double_words_of(warp, read, ADDRESS)[lane] = from + done;
        double_words_of(warp, write, ADDRESS)[lane] = to + done;
        run_step(warp, read, 1U << lane);
        run_step(warp, write, 1U << lane);
    }
    hold_back(copy);
    if (plan->barrier)
        vgpu_complete_bytes(warp, at, lane, barrier, word_in(warp, plan->size, lane), copy->serial);
}

void vgpu_copy_bulk(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_copy_plan *plan = instruction->detail;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t to = addresses_in(warp, plan->to)[lane];
        const uint64_t barrier = plan->barrier ? addresses_in(warp, plan->barrier)[lane] : 0;
        // A card faults on an address, but not on the size.
        const uint32_t excess = word_in(warp, plan->size, lane) % BULK_ALIGNMENT;
        if (excess)
            vgpu_on_misaligned_bulk_copy(warp, instruction, lane, "size", excess);
        check_bulk_address(warp, instruction, lane, "source", addresses_in(warp, plan->from)[lane]);
        check_bulk_address(warp, instruction, lane, "destination", to);
        if (!plan->targets)
            copy_in_pieces(warp, instruction, lane, to, barrier);
        FOR_EACH_LANE (rank, plan->targets ? (uint16_t)word_in(warp, plan->targets, lane) : 0)
            copy_in_pieces(warp, instruction, lane, in_block_of_rank(to, rank),
                           in_block_of_rank(barrier, rank));
    }
}

void vgpu_commit_group(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask)
        async_of(warp)->committed[instruction->immediate][lane]++;
}

static void wait_for_groups(vgpu_warp *warp, const vgpu_instruction *wait, uint32_t mask,
                            bool only_sources) {
    vgpu_async_warp *own = async_of(warp);
    const uint32_t *committed = own->committed[wait->immediate], *spared = words_of(warp, wait, 1);
    for (vgpu_copy *copy = own->first; copy; copy = copy->next) {
        if (copy->completion != wait->immediate)
            continue;
        uint32_t awaited = 0;
        FOR_EACH_LANE (lane, mask & copy->pending)
            awaited |= (uint32_t)(committed[lane] - copy->groups[lane] > spared[lane]) << lane;
        if (mask & copy->pending & ~awaited)
            vgpu_on_copy_passed_over(copy, wait, mask & copy->pending & ~awaited);
        if (awaited)
            vgpu_on_copy_awaited(copy, wait, awaited, only_sources);
        if (!only_sources)
            land(copy, awaited);
    }
    free_landed_copies(own);
}

void vgpu_wait_for_groups(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    wait_for_groups(warp, instruction, mask, false);
}

void vgpu_wait_for_reads(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    wait_for_groups(warp, instruction, mask, true);
}

void vgpu_land_tied_copies(const vgpu_tie *tie, const vgpu_waiter *waiter) {
    vgpu_async_warp *own = async_of(tie->warp);
    for (vgpu_copy *copy = own->first; copy; copy = copy->next) {
        if (vgpu_is_tied(copy, tie) && copy->pending & tie->lanes) {
            vgpu_on_copy_landed(copy, copy->pending & tie->lanes, waiter);
            land(copy, copy->pending & tie->lanes);
        }
    }
    free_landed_copies(own);
}

void vgpu_fence_async_proxy(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    (void)instruction, (void)mask;
    vgpu_on_proxy_fence(warp);
}
