// Judges a host access to a guarded page (device/guards.h): is it a missing wait?
#include <inttypes.h>
#include <sys/param.h>

#include "check/phrases.h"
#include "device/client.h"
#include "device/commands.h"
#include "device/launches.h"
#include "device/waits.h"

// The first of these bytes that the claim holds, or 0. Its rows are in order and do not overlap.
static uint64_t first_claimed(const vgpu_claim *claim, vgpu_range bytes) {
    uint64_t rows = claim->size.height * claim->size.depth, low = 0, high = rows;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (vgpu_row_address(claim->box, claim->size, middle) + claim->size.width <= bytes.address)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t start = low < rows ? vgpu_row_address(claim->box, claim->size, low) : UINT64_MAX;
    return start < bytes.address + bytes.size ? MAX(start, bytes.address) : 0;
}

// Work that has not run may be held up by a host function or a kernel that waits for this very
// access. Only a host that looks for results, with neither of those running, is surely too early.
static bool may_follow_access(const vgpu_device *device, const vgpu_claim *claim, bool writes) {
    return !claim->finished &&
           (writes || device->queue.host_function || vgpu_first_open_launch(device));
}

// A copy, a fill or a library call whose claim conflicts with the access, or NULL.
static const vgpu_claim *conflicting_call(const vgpu_device *device, const vgpu_host_region *host,
                                          vgpu_range bytes, bool writes) {
    const vgpu_claim *claim;
    LIST_FOREACH (claim, &host->guards.claims, in_region)
        if (!claim->by_kernel && (claim->writes || writes) && first_claimed(claim, bytes) &&
            !may_follow_access(device, claim, writes))
            return claim;
    return NULL;
}

static bool conflicting_kernel(vgpu_device *device, const vgpu_region *region, vgpu_range bytes,
                               bool writes, vgpu_kernel_access *found) {
    return vgpu_find_unawaited_access(device->checks, region, bytes.address - region->address,
                                      bytes.size, writes, &device->queue.host, found);
}

// If the host is running a node of the same graph, gives the race its cause and returns the
// sentence that says so, after a space.
static vgpu_phrase blame_missing_edge(const vgpu_device *device, uint32_t graph_launch,
                                      vgpu_place added_at, vgpu_finding_key *key) {
    const vgpu_work *function = device->queue.host_function;
    if (!function || !graph_launch || function->graph_launch != graph_launch)
        return (vgpu_phrase){""};
    key->cause = VGPU_MISSING_EDGE_CAUSE;
    return vgpu_phrase_of(" " VGPU_MISSING_EDGE, added_at.line, function->place.line);
}

static void report_against_call(vgpu_device *device, const vgpu_claim *claim, vgpu_range bytes,
                                bool writes) {
    static const char TOO_EARLY_TO_READ[] =
        "The call returns before its work is done, so the memory may still hold its old values. "
        "Call cudaStreamSynchronize, cudaEventSynchronize or cudaDeviceSynchronize first.";
    static const char TOO_EARLY_TO_REUSE[] =
        "The call returns before its work is done, so a card may take the new values. Wait for the "
        "stream or an event before reusing the buffer, or give each piece a place of its own.";
    const vgpu_region *region = &claim->host->region;
    vgpu_finding_key key = {.kind = FINDING_RACE,
                            .severity = SEVERITY_ERROR,
                            .cause = claim->writes ? TOO_EARLY_TO_READ : TOO_EARLY_TO_REUSE,
                            .places = {claim->place, device->call.place}};
    const vgpu_phrase edge = blame_missing_edge(device, claim->graph_launch, claim->place, &key);
    vgpu_add_host_finding(device, &key,
                          "The host %s %s at line %d, without having waited for %s at line %d to "
                          "%s byte %" PRIu64 " of it.%s",
                          writes ? "changed" : "read", vgpu_region_phrase(region).text,
                          device->call.place.line, claim->name, claim->place.line,
                          claim->writes ? "write" : "read",
                          first_claimed(claim, bytes) - region->address, edge.text);
}

static void report_against_kernel(vgpu_device *device, const vgpu_region *region, vgpu_range bytes,
                                  bool writes, const vgpu_kernel_access *other) {
    vgpu_finding_key key = {
        .kind = FINDING_RACE,
        .severity = SEVERITY_ERROR,
        .cause = "A launch returns before its kernel has finished. Call cudaDeviceSynchronize, or "
                 "wait for its stream, before the host uses its results or changes its inputs.",
        .places = {device->call.place, other->place}};
    const vgpu_phrase edge =
        blame_missing_edge(device, other->graph_launch, other->launched_at, &key);
    vgpu_add_host_finding(device, &key,
                          "Host code %s %s %" PRIu64 " of %s without having waited for %s, which "
                          "%s it at line %d.%s",
                          writes ? "writes" : "reads", bytes.size > 1 ? "from byte" : "byte",
                          bytes.address - region->address, vgpu_region_phrase(region).text,
                          other->kernel, other->writes ? "writes" : "reads", other->place.line,
                          edge.text);
}

// Returns whether it is a race.
static bool judge(vgpu_device *device, const vgpu_host_region *host, vgpu_range bytes,
                  bool writes) {
    // A copy to the host that was left for later has its turn now.
    if (writes && device->queue.urgent_count == 0)
        vgpu_run_work(device, RUN_ALL);
    const vgpu_claim *claim = conflicting_call(device, host, bytes, writes);
    if (claim) {
        report_against_call(device, claim, bytes, writes);
        return true;
    }
    vgpu_kernel_access other;
    if (!conflicting_kernel(device, &host->region, bytes, writes, &other))
        return false;
    if (!other.strong) {
        report_against_kernel(device, &host->region, bytes, writes, &other);
        return true;
    }
    // A flag: the host that sees it has waited for what the kernel did before setting it.
    if (other.writes) {
        vgpu_clock clock = device->queue.host;
        vgpu_acquire_from_kernel(device->checks, other.time, &clock);
        vgpu_host_reaches(device, &clock);
    }
    return false;
}

static bool has_conflicts(vgpu_device *device, const vgpu_host_region *host, vgpu_range bytes,
                          bool writes) {
    vgpu_kernel_access other;
    return conflicting_call(device, host, bytes, writes) ||
           conflicting_kernel(device, &host->region, bytes, writes, &other);
}

// For an access that was no race. Its page must stay guarded if another such access could be one.
static vgpu_access_verdict verdict_on_page(vgpu_device *device, const vgpu_host_region *host,
                                           uint64_t address, bool writes) {
    const uint64_t page_size = device->host_memory.page_size, start = address - address % page_size;
    const uint64_t end = MIN(start + page_size, host->region.address + host->region.size);
    if (!has_conflicts(device, host, (vgpu_range){start, end - start}, writes))
        return VERDICT_OPENED;
    // The longest run of bytes from here that has no conflict.
    uint64_t low = 0, high = end - MIN(end, address);
    while (low < high) {
        uint64_t middle = (low + high + 1) / 2;
        if (has_conflicts(device, host, (vgpu_range){address, middle}, writes))
            high = middle - 1;
        else
            low = middle;
    }
    device->reply.values[1] = low;
    return VERDICT_STEP;
}

// A race has been reported, and the rest of its page need not be. But the host may be polling for
// a copy that is being held back, and must not do so for ever: it is watched for one more access.
static vgpu_access_verdict verdict_on_race(vgpu_device *device, uint64_t address) {
    uint64_t page_size = device->host_memory.page_size, earlier = device->guards.latest_race;
    device->guards.latest_race = address;
    if (address / page_size != earlier / page_size)
        return VERDICT_STEP;
    if (address == earlier) {
        vgpu_run_work(device, RUN_ALL);
        vgpu_land_overlapping(device, (vgpu_range){address, 1});
    }
    device->guards.latest_race = 0;
    return VERDICT_OPENED;
}

// The live region on whose own pages the address lies, or NULL.
static vgpu_host_region *region_guarding(vgpu_device *device, uint64_t address, bool whole_region) {
    vgpu_host_region *host = (vgpu_host_region *)vgpu_host_region_near(device, address);
    if (!host || !host->region.bytes)
        return NULL;
    bool on_pages = address - host->guards.pages.address < host->guards.pages.size;
    return on_pages || (whole_region && vgpu_region_holds(&host->region, address, 1)) ? host : NULL;
}

cudaError_t vgpu_do_host_access(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const bool writes = command->access.writes, is_range = command->access.is_range;
    vgpu_range bytes = command->access.bytes;
    WELL_FORMED(bytes.size > 0);
    vgpu_host_region *host = region_guarding(device, bytes.address, is_range);
    if (!host) {
        device->reply.values[0] = VERDICT_NOT_GUARDED;
        return cudaSuccess;
    }
    // The rest of the region's last page belongs to nothing.
    uint64_t end = host->region.address + host->region.size;
    vgpu_range inside = {bytes.address, MIN(bytes.size, end - MIN(end, bytes.address))};
    bool races = inside.size > 0 && !device->stopped && judge(device, host, inside, writes);
    vgpu_access_verdict verdict = VERDICT_OPENED;
    if (!is_range && !device->stopped)
        verdict = races ? verdict_on_race(device, bytes.address)
                        : verdict_on_page(device, host, bytes.address, writes);
    if (verdict == VERDICT_STEP)
        device->reply.values[2] = vgpu_page_protection(device, host, bytes.address);
    else if (host->region.bytes)
        vgpu_open_pages(device, host, bytes, writes);
    device->reply.values[0] = verdict;
    return cudaSuccess;
}

// The access may have set a flag that a kernel is polling.
cudaError_t vgpu_do_host_accessed(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    vgpu_host_region *host = region_guarding(device, command->access.bytes.address, true);
    if (host)
        vgpu_close_pages(device, host, command->access.bytes);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}
