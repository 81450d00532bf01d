#include "check/estimate/demands.h"

#include <math.h>

#include "check/state.h"
#include "protocol/rates.h"

// One load, store or atomic, and what is known of it.
typedef struct {
    const vgpu_op *op;
    const vgpu_site *site;
    vgpu_site_plan plan;
    const vgpu_traffic *traffic; // by kind
    const vgpu_site_samples *samples;
    const vgpu_site_flow *flow;
} site_facts;

static site_facts facts_of(const vgpu_evidence *evidence, const vgpu_op *op,
                           const vgpu_instruction *access) {
    const vgpu_launch_checks *checks = evidence->launch->checks;
    const uint32_t number = access->operands[SITE_NUMBER];
    return (site_facts){op,
                        access->site,
                        checks->samples->listing.site_plans[number],
                        checks->sites[number].traffic,
                        &checks->samples->sites[number],
                        &evidence->flows[number]};
}

static double words_of_site(const site_facts *facts) {
    return ceil(facts->site->size / 4.0);
}

// A bulk copy runs here as one lane's requests, of which a warp's worth make one on a card.
static double requests_on_card(const site_facts *facts, int kind) {
    return (double)facts->traffic[kind].requests / (facts->site->is_bulk ? LANES : 1);
}

// A site with few requests may have had no probe.
static double mean_passes(const site_facts *facts, int kind, double otherwise) {
    const vgpu_probes *probes = &facts->samples->probes[kind];
    if (!probes->requests)
        return otherwise;
    return (double)probes->pass_parts / PARTS_OF_A_PASS / (double)probes->requests;
}

// The assembler needs proof of a wide load's alignment. That it always was aligned stands for that.
static bool was_merged(const site_facts *leader) {
    return leader->plan.merged_size && leader->samples->probes[TRAFFIC_SHARED].requests &&
           leader->samples->address_bits % leader->plan.merged_size == 0;
}

// Each of these adds the site's requests to one kind of memory, and returns their mean latency.

static double add_shared(vgpu_demand *demand, const site_facts *facts) {
    const vgpu_rates *rates = &VGPU_RATES;
    const vgpu_site *site = facts->site;
    const vgpu_traffic *traffic = &facts->traffic[TRAFFIC_SHARED];
    const double requests = requests_on_card(facts, TRAFFIC_SHARED);
    double fewest = words_of_site(facts);
    double passes = fewest + (double)traffic->cost / (double)traffic->requests;
    double latency = rates->shared_latency;
    if (site->is_bulk) {
        passes = fewest;
    } else if (site->kind == ACCESS_ATOMIC) {
        // Only 32-bit integers have instructions. The others compare and swap until they succeed.
        const bool is_retried = site->type == 'f' || site->size != 4;
        const double turns = mean_passes(facts, TRAFFIC_SHARED, 1);
        fewest = is_retried ? rates->shared_retried_atomic : rates->shared_atomic;
        passes = is_retried ? turns * fewest : fmax(turns, fewest);
        latency *= is_retried ? 2 * turns : 1;
        demand->shared_atomics += (double)traffic->threads;
    } else if (was_merged(facts) || (site->size > 4 && !facts->plan.merged_size)) {
        passes = mean_passes(facts, TRAFFIC_SHARED, passes);
        fewest = fmin(passes, fmax(fewest, facts->plan.merged_size / 4.0));
    }
    demand->cycles[LIMIT_L1] += requests * passes;
    demand->shared_passes += requests * passes;
    demand->fewest_shared_passes += requests * fewest;
    return latency + passes;
}

static double add_constant(vgpu_demand *demand, const site_facts *facts) {
    if (facts->op->has_uniform_address)
        return 0;
    const double requests = (double)facts->traffic[TRAFFIC_CONSTANT].requests;
    const double cycles = mean_passes(facts, TRAFFIC_CONSTANT, 1) * VGPU_RATES.constant_address;
    demand->cycles[LIMIT_CONSTANT] += requests * cycles;
    demand->constant_requests += requests;
    return VGPU_RATES.shared_latency + cycles;
}

static double transfer_cycles(vgpu_transfer_rate rate, double sectors, double lines) {
    return fmax(sectors * rate.sector, lines * rate.line);
}

static void add_past_l1(vgpu_demand *demand, const site_facts *facts) {
    const vgpu_rates *rates = &VGPU_RATES;
    const vgpu_site_flow *flow = facts->flow;
    const double sectors = flow->sectors, lines = flow->lines;
    double *cycles = demand->cycles;
    if (facts->site->kind == ACCESS_LOAD) {
        cycles[LIMIT_PORT_READ] += transfer_cycles(rates->port_read, sectors, lines);
        cycles[LIMIT_L2] += transfer_cycles(rates->l2_read, sectors, lines);
    } else if (facts->site->kind == ACCESS_STORE) {
        cycles[LIMIT_PORT_WRITE] += transfer_cycles(rates->port_write, sectors, lines);
        cycles[LIMIT_L2] += transfer_cycles(rates->l2_write, sectors, lines);
    } else {
        cycles[LIMIT_PORT_WRITE] += transfer_cycles(rates->port_write, sectors, lines);
        cycles[LIMIT_ATOMICS] += sectors * rates->atomic_sector;
        demand->global_atomics += (double)facts->traffic[TRAFFIC_GLOBAL].threads;
    }
    cycles[LIMIT_DRAM] += flow->dram_cycles;
    cycles[LIMIT_HOST_LINK] +=
        flow->host_bytes / rates->pinned_bytes * rates->cycles_per_microsecond;
    demand->l2_bytes += sectors * SECTOR_BYTES;
    demand->dram_bytes += flow->dram_bytes;
    demand->cold_dram_bytes += flow->cold_dram_bytes;
}

static double add_global(vgpu_demand *demand, const site_facts *facts) {
    const vgpu_rates *rates = &VGPU_RATES;
    const vgpu_traffic *traffic = &facts->traffic[TRAFFIC_GLOBAL];
    const vgpu_site_flow *flow = facts->flow;
    const double requests = requests_on_card(facts, TRAFFIC_GLOBAL);
    const double passes =
        mean_passes(facts, TRAFFIC_GLOBAL, fmax(words_of_site(facts), flow->lines_each));
    demand->cycles[LIMIT_L1] += requests * passes;
    demand->global_passes += requests * passes;
    demand->fewest_global_passes += requests * words_of_site(facts);
    demand->sectors += (double)traffic->cost;
    demand->fewest_sectors += (double)traffic->ideal;
    demand->bytes_used += (double)traffic->threads * facts->site->size;
    add_past_l1(demand, facts);
    const double miss_latency =
        rates->l2_latency + flow->waits_for_dram * (rates->dram_latency - rates->l2_latency);
    return passes + rates->l1_latency + flow->waits_for_l2 * (miss_latency - rates->l1_latency);
}

// Local memory lies in L1, with the lanes' words side by side.
static double add_local(vgpu_demand *demand, const site_facts *facts, double issues) {
    demand->cycles[LIMIT_L1] += issues * words_of_site(facts);
    demand->global_passes += issues * words_of_site(facts);
    demand->fewest_global_passes += issues * words_of_site(facts);
    return VGPU_RATES.l1_latency;
}

static double add_site(vgpu_demand *demand, const site_facts *facts, double issues) {
    static double (*const ADD[TRAFFIC_KINDS])(vgpu_demand *, const site_facts *) = {
        [TRAFFIC_GLOBAL] = add_global,
        [TRAFFIC_SHARED] = add_shared,
        [TRAFFIC_CONSTANT] = add_constant};
    double latency = 0, requests = 0;
    for (int kind = 0; kind < TRAFFIC_KINDS; kind++) {
        const double count = (double)facts->traffic[kind].requests;
        latency += count > 0 ? count * ADD[kind](demand, facts) : 0;
        requests += count;
    }
    return requests > 0 ? latency / requests : add_local(demand, facts, issues);
}

static bool is_part_of_wider_load(const vgpu_evidence *evidence, const vgpu_op *op) {
    if (!op->merges_into)
        return false;
    const vgpu_instruction *load = &evidence->launch->kernel->code[op->merges_into->position];
    const site_facts leader = facts_of(evidence, op->merges_into, load);
    return was_merged(&leader);
}

double vgpu_add_demand(vgpu_demand *demand, const vgpu_evidence *evidence, const vgpu_op *op) {
    const vgpu_launch *launch = evidence->launch;
    const vgpu_tally *tally = &launch->tallies[op->position];
    const double issues = (double)launch->tallies[op->counted_at].issues;
    if (op->cost.instructions == 0 || issues == 0)
        return 0;
    if (is_part_of_wider_load(evidence, op))
        return VGPU_RATES.shared_latency;
    demand->cycles[LIMIT_ISSUE] += issues * op->cost.instructions * VGPU_RATES.single_fma.cycles;
    demand->cycles[op->cost.unit] += issues * op->cost.cycles;
    if (op->cost.unit == LIMIT_L1) {
        demand->shared_passes += issues * op->cost.cycles;
        demand->fewest_shared_passes += issues * op->cost.cycles;
    }
    if (!launch->kernel->code[op->position].control) {
        demand->issues += issues;
        demand->threads += (double)tally->runs;
    }
    double latency = 0;
    if (op->has_sites) {
        FOR_EACH_SITE(access, launch->kernel, op) {
            const site_facts facts = facts_of(evidence, op, access);
            if (launch->tallies[access - launch->kernel->code].runs)
                latency = fmax(latency, add_site(demand, &facts, (double)tally->issues));
        }
    }
    // An access that its predicate turns off still takes a pass, but nothing waits for it.
    const double idle = op->has_sites ? fmax(issues - (double)tally->issues, 0) : 0;
    demand->cycles[LIMIT_L1] += idle;
    if (idle > 0 && vgpu_ptx_has(op->instruction, "shared")) {
        demand->shared_passes += idle;
        demand->fewest_shared_passes += idle;
    }
    return latency * (1 - idle / issues);
}

double vgpu_hot_spot_cycles(const vgpu_launch *launch) {
    const vgpu_hot_spots *spots = launch->checks->samples->hot_spots;
    if (!spots)
        return 0;
    double requests = 0, cycles = 0;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++) {
        const vgpu_site *site = launch->checks->samples->listing.site_plans[i].site;
        if (site && site->kind == ACCESS_ATOMIC)
            requests += (double)launch->checks->sites[i].traffic[TRAFFIC_GLOBAL].requests;
    }
    for (int i = 0; i < HOT_SPOTS; i++) {
        cycles = fmax(cycles, (double)spots->chunks[i] * VGPU_RATES.atomic_same_chunk);
        cycles =
            fmax(cycles, (double)spots->float_sectors[i] * VGPU_RATES.float_atomic_same_sector);
    }
    return cycles * requests / (double)spots->requests;
}
