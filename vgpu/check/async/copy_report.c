// Puts mistakes with asynchronous copies into words, and says which wait is missing.
#include <inttypes.h>

#include "check/async/copies.h"
#include "check/phrases.h"
#include "check/state.h"
#include "exec/access.h"

static const char NO_WAIT_CAUSE[] =
    "__syncthreads() does not wait for asynchronous copies. The thread that starts one must wait "
    "for it, with __pipeline_wait_prior(0), pipeline.consumer_wait() or cg::wait(). If other "
    "threads use the data, __syncthreads() must come after that wait.";
static const char NO_COMMIT_CAUSE[] =
    "A wait covers only the copies that were committed before it. Call __pipeline_commit() or "
    "pipeline.producer_commit() between the copy and the wait; for a bulk copy, "
    "cp.async.bulk.commit_group.";
static const char TOO_FEW_GROUPS_CAUSE[] =
    "__pipeline_wait_prior(N) and wait_group N leave the latest N groups in flight. Lower N, or "
    "commit a group in every turn of the loop, even an empty one, so that the count stays right.";
static const char NO_BARRIER_CAUSE[] =
    "A thread waits only for its own copies. Put __syncthreads() after the wait, before other "
    "threads touch the data.";
static const char UNRELATED_CAUSE[] = "If this access is for the earlier data, put __syncthreads() "
                                      "after it, before the next copy. If "
                                      "it is for the copy's, the thread that starts the copy must "
                                      "wait for it, and __syncthreads() must come after that wait.";
static const char NO_PHASE_CAUSE[] =
    "Wait on the copy's barrier first, with barrier.arrive_and_wait(), pipeline.consumer_wait() or "
    "mbarrier.try_wait for the right parity. The barrier must expect all the bytes that are copied "
    "in that phase.";
static const char NO_BULK_WAIT_CAUSE[] =
    "The thread that starts a bulk copy must commit it and wait for it: "
    "cp.async.bulk.wait_group.read frees the source, and cp.async.bulk.wait_group completes the "
    "destination too. Other threads then need a __syncthreads() after that wait.";

typedef struct {
    vgpu_phrase state;
    const char *cause;
} diagnosis;

static diagnosis diagnose(vgpu_met_copy met) {
    const vgpu_copy_record *record = met.record;
    const int awaited = record->awaited_place.line, passed = record->passing_place.line;
    if (record->awaited_at[met.side][met.lane])
        return (diagnosis){vgpu_phrase_of("That thread waits for the copy at line %d, but nothing "
                                          "orders the wait before this access.",
                                          awaited),
                           NO_BARRIER_CAUSE};
    if (record->tied >> met.lane & 1)
        return (diagnosis){
            vgpu_phrase_of("The copy completes a phase of %s, and no wait for that phase comes "
                           "before this access.",
                           vgpu_mbarrier_phrase(record->warp, record->mbarrier).text),
            NO_PHASE_CAUSE};
    if (record->awaited_at[SOURCE][met.lane])
        return (diagnosis){
            vgpu_phrase_of("The wait at line %d is only for the source to be read.", awaited),
            NO_BULK_WAIT_CAUSE};
    if (record->never_committed >> met.lane & 1)
        return (diagnosis){
            vgpu_phrase_of("The copy was not committed before the wait at line %d.", passed),
            NO_COMMIT_CAUSE};
    if (record->passed_over >> met.lane & 1)
        return (diagnosis){
            vgpu_phrase_of("The wait at line %d leaves the copy's group in flight.", passed),
            TOO_FEW_GROUPS_CAUSE};
    static const char *const CAUSES[] = {[BY_GROUP] = NO_WAIT_CAUSE,
                                         [BY_BULK_GROUP] = NO_BULK_WAIT_CAUSE,
                                         [BY_MBARRIER] = NO_PHASE_CAUSE};
    return (diagnosis){vgpu_phrase_of("Nothing has waited for the copy by then."),
                       CAUSES[record->completion]};
}

static vgpu_phrase accessed_element(const vgpu_access *access, uint64_t offset) {
    const uint32_t size = access->site->size / access->site->elements;
    return vgpu_element_phrase(access->region, (int64_t)(offset / size * size), size);
}

void vgpu_report_race_with_copy(const vgpu_access *access, uint32_t lane, uint64_t address,
                                vgpu_met_copy met) {
    vgpu_checks *checks = checks_of(access->warp);
    vgpu_finding_key key = {
        FINDING_RACE,
        SEVERITY_ERROR,
        NULL,
        {vgpu_blamed_place(access->warp, lane, access->instruction), met.record->place}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    const vgpu_warp *issuer = met.record->warp;
    const bool follows_issue = vgpu_relation_to(access->warp, lane, met.record->issued_at,
                                                issuer->index * LANES + met.lane,
                                                issuer->block == access->warp->block) == ORDERED;
    const diagnosis found =
        follows_issue || met.record->tied
            ? diagnose(met)
            : (diagnosis){vgpu_phrase_of("Nothing decides which comes first."), UNRELATED_CAUSE};
    key.cause = found.cause;
    vgpu_add_finding(checks, &key, 1,
                     "In %s, %s %s %s at line %d, while the asynchronous copy that %s starts at "
                     "line %d may still be %s it. %s",
                     vgpu_current_operation(checks)->name,
                     vgpu_lane_phrase(access->warp, lane).text, vgpu_site_verb(access->site),
                     accessed_element(access, address - access->region->address).text,
                     key.places[0].line, vgpu_lane_phrase(met.record->warp, met.lane).text,
                     key.places[1].line, met.side == SOURCE ? "reading" : "writing",
                     found.state.text);
}

void vgpu_report_missing_proxy_fence(const vgpu_access *access, uint32_t lane, uint64_t offset,
                                     const vgpu_instruction *store) {
    static const char CAUSE[] =
        "A bulk copy reads shared memory by a path of its own, which a barrier alone does not "
        "order. After its stores, each thread must run fence.proxy.async, which is "
        "cuda::ptx::fence_proxy_async(), and then __syncthreads().";
    vgpu_checks *checks = checks_of(access->warp);
    const vgpu_finding_key key = {FINDING_RACE,
                                  SEVERITY_ERROR,
                                  CAUSE,
                                  {vgpu_blamed_place(access->warp, lane, access->instruction),
                                   vgpu_blamed_place(access->warp, lane, store)}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    vgpu_add_finding(checks, &key, 1,
                     "In %s, %s starts a bulk copy of %s at line %d, with no proxy fence since "
                     "that was written at line %d.",
                     vgpu_current_operation(checks)->name,
                     vgpu_lane_phrase(access->warp, lane).text,
                     accessed_element(access, offset).text, key.places[0].line, key.places[1].line);
}

void vgpu_report_exit_during_copy(vgpu_met_copy met) {
    static const char CAUSE[] =
        "When a block exits, its shared memory goes to another. Wait for the copy first: for one "
        "to global memory, with cp.async.bulk.commit_group and cp.async.bulk.wait_group.read 0; "
        "for one between blocks, on its barrier and then with cluster.sync().";
    const vgpu_copy_record *record = met.record;
    vgpu_checks *checks = checks_of(record->warp);
    const vgpu_region *array =
        shared_array_near(record->warp, record->extent.addresses[met.side][met.lane]);
    const vgpu_finding_key key = {FINDING_RACE, SEVERITY_ERROR, CAUSE, {record->place}};
    if (array)
        vgpu_add_finding(checks, &key, 1,
                         "In %s, %s starts an asynchronous copy %s %s, whose block exits while the "
                         "copy may still be in flight.",
                         vgpu_current_operation(checks)->name,
                         vgpu_lane_phrase(record->warp, met.lane).text,
                         met.side == SOURCE ? "from" : "to", vgpu_region_phrase(array).text);
}

void vgpu_on_misaligned_bulk_copy(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                                  const char *what, uint64_t excess) {
    static const char CAUSE[] = "A bulk copy's size and both of its addresses must be multiples of "
                                "16 bytes. Declare the shared array alignas(16), and copy any rest "
                                "with ordinary loads and stores.";
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {
        FINDING_MISALIGNED, SEVERITY_ERROR, CAUSE, {vgpu_blamed_place(warp, lane, at)}};
    vgpu_add_finding(
        checks, &key, 1,
        "In %s, %s starts a bulk copy whose %s is %" PRIu64 " bytes past a multiple of 16.",
        vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text, what, excess);
}
