// L1 is modelled on the sampled blocks. For L2, blocks are taken to use different lines of an array
// until all of it is used: each such line comes from DRAM once, unless earlier work has left it.
#include "check/estimate/caches.h"

#include <math.h>
#include <sys/param.h>

#include "check/state.h"
#include "protocol/rates.h"

// What all sites ask of L2 in one array, by reading or by writing.
typedef struct {
    double lines, sectors, bytes;
    double spans; // of their requests, for each of the lines
} array_requests;

// What that comes to in DRAM.
typedef struct {
    double cycles, bytes, cold_bytes, lines;
} dram_traffic;

typedef struct {
    vgpu_array_use use;
    double reach; // the most of it that the launch can have used
    array_requests reads, writes;
    dram_traffic dram_reads, dram_writes;
} array_traffic;

typedef struct {
    array_traffic arrays[L2_ARRAYS]; // any further ones count as the last
    uint32_t count;
} launch_arrays;

static void find_l1_misses(vgpu_site_flow *flow, const vgpu_site *site,
                           const vgpu_site_samples *samples, double multiprocessors) {
    const vgpu_l1_samples *l1 = &samples->l1;
    const double requested = flow->sectors;
    double awaited = 1;
    if (l1->lines && site->strength == STRENGTH_WEAK) {
        const double weight = requested / (double)l1->sectors;
        flow->sectors = weight * (double)l1->missed_sectors;
        flow->lines = weight * (double)l1->missed_lines;
        flow->halves = weight * (double)l1->missed_halves;
        awaited = (double)l1->awaited_lines / (double)l1->lines;
    }
    // Blocks are sampled apart, but an array that fits in L1 stays there for the next block.
    const double size = (double)samples->array.size;
    if (site->strength == STRENGTH_WEAK && size > 0 && size <= VGPU_RATES.l1_bytes) {
        const double kept = fmin(multiprocessors * ceil(size / SECTOR_BYTES) / flow->sectors, 1);
        flow->sectors *= kept;
        flow->lines *= kept;
        flow->halves *= kept;
        awaited *= kept;
    }
    flow->waits_for_l2 = 1 - pow(1 - awaited, flow->lines_each);
}

// A bulk copy runs here in small pieces, but a card moves whole lines, past L1.
static vgpu_site_flow flow_in_bulk(const vgpu_site *site, const vgpu_traffic *traffic) {
    const double lines = (double)traffic->threads * site->size / CACHE_LINE_BYTES;
    return (vgpu_site_flow){.lines_each = 1,
                            .sectors = LINE_SECTORS * lines,
                            .lines = lines,
                            .halves = 2 * lines,
                            .waits_for_l2 = 1};
}

// Stores and atomics all go on to L2.
static vgpu_site_flow flow_past_l1(const vgpu_site *site, const vgpu_traffic *traffic,
                                   const vgpu_site_samples *samples, double multiprocessors) {
    if (site->is_bulk)
        return flow_in_bulk(site, traffic);
    const vgpu_probes *probes = &samples->probes[TRAFFIC_GLOBAL];
    const double requests = (double)traffic->requests, probed = (double)probes->requests;
    vgpu_site_flow flow = {.sectors = (double)traffic->cost, .waits_for_l2 = 1};
    if (site->kind == ACCESS_ATOMIC)
        flow.sectors = requests * (probed > 0 ? (double)probes->turns / probed : 1);
    flow.lines_each =
        probed > 0 ? (double)probes->lines / probed : ceil(flow.sectors / requests / LINE_SECTORS);
    flow.lines = requests * flow.lines_each;
    flow.halves = fmax(flow.lines, flow.sectors / 2);
    if (site->kind == ACCESS_LOAD)
        find_l1_misses(&flow, site, samples, multiprocessors);
    return flow;
}

static array_traffic *traffic_of(launch_arrays *all, const vgpu_array_use *use) {
    uint32_t i = 0;
    while (i < all->count && all->arrays[i].use.address != use->address)
        i++;
    if (i == all->count && i < L2_ARRAYS)
        all->arrays[all->count++] = (array_traffic){.use = *use};
    return &all->arrays[MIN(i, L2_ARRAYS - 1)];
}

static void add_requests(array_traffic *array, const vgpu_site *site, const vgpu_traffic *traffic,
                         const vgpu_site_samples *samples, const vgpu_site_flow *flow) {
    const vgpu_probes *probes = &samples->probes[TRAFFIC_GLOBAL];
    const double spans = flow->lines * (double)probes->span / fmax((double)probes->requests, 1);
    array->use.start = MIN(array->use.start, samples->array.start);
    array->use.end = MAX(array->use.end, samples->array.end);
    if (site->kind != ACCESS_STORE) {
        array->reads.lines += flow->lines;
        array->reads.sectors += 2 * flow->halves;
        array->reads.spans += spans;
    }
    if (site->kind != ACCESS_LOAD) {
        array->writes.lines += flow->lines;
        array->writes.sectors += flow->sectors;
        array->writes.bytes += (double)traffic->threads * site->size;
        array->writes.spans += spans;
    }
}

static double distinct_lines(const array_traffic *array, double lines) {
    return fmin(lines, ceil(array->reach / CACHE_LINE_BYTES));
}

static double bytes_in_l2(const array_traffic *array) {
    return CACHE_LINE_BYTES * distinct_lines(array, fmax(array->reads.lines, array->writes.lines));
}

// `missing` is the share of the array that L2 lacks at first. The launch uses `all_bytes`.
static dram_traffic traffic_past_l2(const array_traffic *array, bool writes, double missing,
                                    double all_bytes) {
    const array_requests *asked = writes ? &array->writes : &array->reads;
    if (asked->lines == 0)
        return (dram_traffic){0};
    const vgpu_transfer_rate rate = writes ? VGPU_RATES.dram_write : VGPU_RATES.dram_read;
    const double lines = distinct_lines(array, asked->lines);
    double sectors = fmin(asked->sectors, LINE_SECTORS * lines);
    // DRAM is slower over lines of which it moves only a part.
    const double broken_lines = fmin(LINE_SECTORS * lines - sectors, lines);
    // A sector that is only partly written has to be read first.
    if (writes)
        sectors +=
            fmin(fmax(SECTOR_BYTES * sectors - asked->bytes, 0) / (SECTOR_BYTES / 2.0), sectors);
    const double first_cycles = fmax(sectors * rate.sector, broken_lines * rate.line);

    // Blocks that share a line usually run at about the same time. But a gather's requests reach
    // across the array, so between two uses of a line come all of that, and a part of the rest.
    const double scatter = fmin(asked->spans / asked->lines / array->reach, 1);
    const double between_uses = scatter * (array->reach + all_bytes * lines / asked->lines);
    const double refetched =
        (asked->lines - lines) * fmax(1 - VGPU_RATES.l2_bytes / between_uses, 0);
    return (dram_traffic){.cycles = missing * first_cycles + refetched * rate.line,
                          .bytes = SECTOR_BYTES * (missing * sectors + 2 * refetched),
                          .cold_bytes = SECTOR_BYTES * (sectors + 2 * refetched),
                          .lines = missing * lines + refetched};
}

// A kernel may use only a part of an array. In a large grid the sampled blocks show nearly how
// much.
static double most_used_of(vgpu_array_use use, double blocks) {
    const double between_first_and_last = blocks - 2.0 * blocks_for_a_sample((uint64_t)blocks);
    if (between_first_and_last <= 0)
        return (double)use.size;
    return fmin((double)(use.end - use.start) * blocks / between_first_and_last, (double)use.size);
}

static void pass_through_l2(launch_arrays *all, double blocks, vgpu_l2 *l2) {
    array_traffic *const end = all->arrays + all->count;
    double all_bytes = 0;
    for (array_traffic *array = all->arrays; array < end; array++) {
        array->reach = most_used_of(array->use, blocks);
        all_bytes += bytes_in_l2(array);
    }
    for (array_traffic *array = all->arrays; array < end; array++) {
        const double missing = vgpu_share_not_in_l2(l2, array->use, bytes_in_l2(array), all_bytes);
        array->dram_reads = traffic_past_l2(array, false, missing, all_bytes);
        array->dram_writes = traffic_past_l2(array, true, missing, all_bytes);
    }
    for (const array_traffic *array = all->arrays; array < end; array++)
        vgpu_leave_in_l2(l2, array->use, bytes_in_l2(array), all_bytes);
    l2->now += all_bytes;
}

static void take_share(vgpu_site_flow *flow, const dram_traffic *dram, double share) {
    flow->dram_cycles += share * dram->cycles;
    flow->dram_bytes += share * dram->bytes;
    flow->cold_dram_bytes += share * dram->cold_bytes;
}

static void share_out(const array_traffic *array, const vgpu_site *site, vgpu_site_flow *flow) {
    if (site->kind != ACCESS_LOAD)
        take_share(flow, &array->dram_writes, flow->lines / array->writes.lines);
    if (site->kind == ACCESS_STORE)
        return;
    take_share(flow, &array->dram_reads, flow->lines / array->reads.lines);
    const double hits = 1 - fmin(array->dram_reads.lines / array->reads.lines, 1);
    flow->waits_for_dram = 1 - pow(hits, flow->lines_each);
}

// One that no sample has seen is taken to stay in L2.
static bool may_reach_dram(const vgpu_site_samples *samples, const vgpu_site_flow *flow) {
    return samples->array.address && !samples->array.is_on_host && flow->lines > 0;
}

void vgpu_model_caches(const vgpu_launch *launch, double multiprocessors, vgpu_l2 *l2,
                       vgpu_site_flow *flows) {
    const vgpu_launch_samples *all_samples = launch->checks->samples;
    const vgpu_site_plan *plans = all_samples->listing.site_plans;
    launch_arrays all;
    all.count = 0;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++) {
        const vgpu_traffic *traffic = &launch->checks->sites[i].traffic[TRAFFIC_GLOBAL];
        const vgpu_site_samples *samples = &all_samples->sites[i];
        if (!traffic->requests || !plans[i].site)
            continue;
        flows[i] = flow_past_l1(plans[i].site, traffic, samples, multiprocessors);
        if (may_reach_dram(samples, &flows[i]))
            add_requests(traffic_of(&all, &samples->array), plans[i].site, traffic, samples,
                         &flows[i]);
        if (samples->array.is_on_host) {
            flows[i].host_bytes = SECTOR_BYTES * flows[i].sectors;
            flows[i].waits_for_dram = 1;
        }
    }
    pass_through_l2(&all, (double)launch->blocks_started, l2);
    for (uint32_t i = 0; i < launch->kernel->site_count; i++)
        if (may_reach_dram(&all_samples->sites[i], &flows[i]))
            share_out(traffic_of(&all, &all_samples->sites[i].array), plans[i].site, &flows[i]);
}
