// The dispatch loop, with the checks of its quick accesses inlined. Compiled for each vector
// instruction set.
#include "exec/lockstep.h"

#include "check/footprints/log.h"
#include "check/gather_traffic.h"
#include "check/proof_trail.h"

// The traffic of a load that need only be counted, or NULL. That lasts for the launch, unless a
// wild store reaches the region.
HOT void *vgpu_note_for_site(vgpu_warp *warp, const vgpu_instruction *at, vgpu_region *region) {
    if (at->site->kind != ACCESS_LOAD || !region->shadow || region->shadow->unwritten_bytes ||
        !is_region_read_only(checks_of(warp), region))
        return NULL;
    return &warp->checks->sites[at->operands[SITE_NUMBER]].traffic[TRAFFIC_GLOBAL];
}

// The site has run before, so its line has its number.
HOT bool vgpu_on_permitted_access(const vgpu_access *access, void *note) {
    if (!access->known.stores_word && !RARELY(!note)) {
        count_request(access, TRAFFIC_GLOBAL, note);
        return true;
    }
    if (!access->region->shadow) {
        if (access->region->kind == REGION_CONSTANT)
            count_traffic(access, TRAFFIC_CONSTANT);
        return true;
    }
    if (!access->warp->held)
        return false;
    log_access(access);
    count_traffic(access, TRAFFIC_GLOBAL);
    return true;
}

// The estimate's model of L1 needs the pattern and the order of a sampled warp's accesses.
HOT bool vgpu_allows_short_cuts(const vgpu_warp *warp) {
    return !warp->checks->samples.is_sampled;
}

HOT bool vgpu_only_counts(const vgpu_site_cache *cache) {
    return cache->note || !cache->permit.region->shadow;
}

// No warp of the group is sampled.
HOT bool vgpu_on_group_access(const vgpu_access *first, const vgpu_origins_of_group *origins,
                              uint32_t count, void *note) {
    if (first->known.stores_word || !note) {
        if (!first->region->shadow || !log_group_access(first, origins->of_warp, count))
            return false;
        note = &site_checks_of(first)->traffic[TRAFFIC_GLOBAL];
    }
    // They usually lie alike in their sectors, and then cost the same.
    const uint32_t alike = 1ULL << origins->common_bits >= SECTOR_BYTES ? count : 1;
    for (uint32_t i = 0; i < count; i += alike)
        add_requests(
            note, global_cost(first->pattern, first->region->address + origins->of_warp[i]), alike);
    return true;
}

HOT vgpu_request_cost vgpu_cost_of_look_up(uint32_t mask, const uint32_t offsets[LANES],
                                           uint64_t start) {
    return cost_of_look_up(lane_count(mask), offsets, start);
}

HOT vgpu_request_cost vgpu_cost_of_walk(vgpu_walk *walk, uint64_t start) {
    return cost_of_walk(walk, start);
}

HOT vgpu_request_cost vgpu_cost_of_lanes_apart(uint32_t mask) {
    return cost_of_gather(lane_count(mask), lane_count(mask), lane_count(mask));
}

HOT void vgpu_on_gather(void *note, vgpu_request_cost cost) {
    add_requests(note, &cost, 1);
}

HOT void vgpu_on_gathers(void *note, const vgpu_cost_sum *sum) {
    vgpu_traffic *traffic = note;
    traffic->requests += sum->requests;
    traffic->threads += sum->threads;
    traffic->cost += sum->cost;
    traffic->ideal += sum->ideal;
}

HOT const vgpu_forecast *vgpu_forecast_for(const vgpu_warp *warp, const vgpu_instruction *at) {
    const vgpu_proof_node *position = checks_of(warp)->races.trail.position;
    if (RARELY(!position) || !is_by(position->next, warp, at) ||
        RARELY(warp->checks->samples.is_sampled))
        return NULL;
    return &position->next->forecast;
}

// Its pattern's conflicts were counted when it first ran.
HOT void vgpu_on_forecast_access(const vgpu_warp *warp, const vgpu_forecast *forecast) {
    vgpu_proof_node *node = (vgpu_proof_node *)forecast; // its first member
    move_along_trail(checks_of(warp), node);
    add_request(node->traffic, &forecast->pattern->costs.shared);
}
