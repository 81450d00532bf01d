#include "check/async/fetches.h"

#include <stdlib.h>

#include "check/async/copies.h"
#include "check/state.h"
#include "exec/access.h"

enum { WHOLE_WORD = 0xF };

typedef struct vgpu_postponed_race {
    struct vgpu_postponed_race *next;
    vgpu_pair pair; // without its access
    vgpu_verdict verdict;
} postponed_race;

// One bulk copy from global memory, until the block exits or another copy takes its place.
typedef struct vgpu_bulk_fetch {
    struct vgpu_bulk_fetch *next;
    vgpu_warp *warp;
    const vgpu_instruction *load;
    uint64_t to, from;
    uint32_t size, time;
    postponed_race *races;
    uint8_t used_bytes[]; // of each word, as a mask
} fetch;

static vgpu_fetches *fetches_of(const vgpu_block *block) {
    return &block->async->checks->fetches;
}

// With distributed shared memory, other blocks could read the copy too.
static bool is_followed(const vgpu_warp *warp, const vgpu_site *load, bool from_shared_memory) {
    return load->is_bulk && load->kind == ACCESS_LOAD && !from_shared_memory &&
           !(warp->block->launch->kernel->features & FEATURE_DISTRIBUTED);
}

bool vgpu_postpone_race(const vgpu_pair *pair, vgpu_verdict verdict) {
    const vgpu_access *access = pair->access;
    if (!is_followed(access->warp, access->site, access->region->kind == REGION_SHARED))
        return false;
    vgpu_fetches *fetches = fetches_of(access->warp->block);
    postponed_race *race = vgpu_needed(malloc(sizeof *race));
    *race = (postponed_race){fetches->postponed, *pair, verdict};
    fetches->postponed = race;
    return true;
}

static void free_races(postponed_race *race) {
    for (postponed_race *next; race; race = next) {
        next = race->next;
        free(race);
    }
}

static void free_first(fetch **link) {
    fetch *first = *link;
    *link = first->next;
    free_races(first->races);
    free(first);
}

static void report_used_races(const fetch *settled, vgpu_region *source) {
    const vgpu_access load = {settled->warp, settled->load, settled->load->site, .region = source};
    for (const postponed_race *race = settled->races; race; race = race->next) {
        vgpu_pair pair = race->pair;
        const uint64_t word = (source->address + pair.offset - settled->from) / 4;
        pair.access = &load;
        if (word < settled->size / 4 &&
            settled->used_bytes[word] & pair.earlier_who >> WHO_BYTES_SHIFT)
            vgpu_report_race(&pair, race->verdict);
    }
}

static void forget_unused_loads(const fetch *settled, const vgpu_region *source) {
    const uint32_t line =
        settled->warp->checks->sites[settled->load->operands[SITE_NUMBER]].who >> WHO_LINE_SHIFT;
    const uint64_t first = (settled->from - source->address) / 4;
    FOR_EACH_LANE (cell, CELLS_OF(CLASS_LOADS) & source->shadow->used_cells) {
        const vgpu_cells *cells = &source->shadow->cells[cell];
        for (uint32_t word = 0; word < settled->size / 4; word++) {
            const uint32_t unused = WHOLE_WORD & ~settled->used_bytes[word];
            if (unused && cells->times[first + word] == settled->time &&
                cells->who[first + word] >> WHO_LINE_SHIFT == line)
                cells->who[first + word] &= ~(unused << WHO_BYTES_SHIFT);
        }
    }
}

static void settle_first(fetch **link) {
    const fetch *settled = *link;
    vgpu_region *source = vgpu_region_near(gpu_of(settled->warp), settled->from);
    if (source && source->shadow && vgpu_region_holds(source, settled->from, settled->size)) {
        report_used_races(settled, source);
        forget_unused_loads(settled, source);
    }
    free_first(link);
}

// What is left of an earlier copy that a new one overwrites in part can still be read, and so
// counts as used.
static void make_room(vgpu_fetches *fetches, uint64_t to, uint32_t size) {
    for (fetch **link = &fetches->open; *link;) {
        fetch *earlier = *link;
        if (earlier->to >= to + size || to >= earlier->to + earlier->size) {
            link = &earlier->next;
            continue;
        }
        for (uint32_t at = 0; at < earlier->size; at += 4)
            if (earlier->to + at - to >= size)
                earlier->used_bytes[at / 4] = WHOLE_WORD;
        settle_first(link);
    }
}

void vgpu_open_fetch(const vgpu_copy *copy) {
    const vgpu_copy_plan *plan = copy->instruction->detail;
    const vgpu_instruction *load = copy->instruction + STEP_READ;
    const uint32_t lane = first_lane(copy->extent.lanes);
    const uint64_t to = copy->extent.addresses[DESTINATION][lane];
    const uint64_t from = copy->extent.addresses[SOURCE][lane];
    const uint32_t size = copy->extent.sizes[SOURCE][lane] / 4 * 4;
    if (!plan->from || !is_followed(copy->warp, load->site, in_window(from, SHARED_WINDOW)))
        return;
    vgpu_fetches *fetches = fetches_of(copy->warp->block);
    make_room(fetches, to, size);
    if (!size)
        return;
    fetch *opened = vgpu_needed(calloc(1, sizeof *opened + size / 4));
    *opened = (fetch){.next = fetches->open,
                      .warp = copy->warp,
                      .load = load,
                      .to = to,
                      .from = from,
                      .size = size,
                      .time = checks_of(copy->warp)->history.now,
                      .races = fetches->postponed};
    fetches->open = opened;
    fetches->postponed = NULL;
}

void vgpu_note_use_of_fetches(const vgpu_access *access) {
    const uint64_t origin = access->region->address + access->origin;
    const uint32_t size = access->site->size;
    if (access->site->kind == ACCESS_STORE)
        return;
    for (fetch *each = fetches_of(access->warp->block)->open; each; each = each->next) {
        if (origin >= each->to + each->size || origin + access->pattern->span <= each->to)
            continue;
        FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
            const uint64_t start = origin + access->pattern->offsets[lane] - each->to;
            for (uint64_t at = start; at - start < size && at < each->size; at += 4)
                each->used_bytes[at / 4] |= bytes_in_word(at, size);
        }
    }
}

void vgpu_settle_fetches(const vgpu_block *block) {
    while (fetches_of(block)->open)
        settle_first(&fetches_of(block)->open);
}

void vgpu_drop_fetches(vgpu_fetches *fetches) {
    while (fetches->open)
        free_first(&fetches->open);
    free_races(fetches->postponed);
}
