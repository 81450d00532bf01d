// Mistakes with the instructions that a whole warp runs on one matrix.
#include <inttypes.h>

#include "check/phrases.h"
#include "check/state.h"
#include "exec/events.h"
#include "exec/ops/matrix.h"

void vgpu_on_partial_warp(const vgpu_warp *warp, const vgpu_instruction *instruction,
                          uint32_t lanes) {
    static const char CAUSE[] =
        "A fragment is spread over all 32 threads of a warp, so all of them must make each WMMA, "
        "mma or ldmatrix call together. Let conditions and early returns depend on the warp's "
        "number and not the thread's, and give a block a multiple of 32 threads.";
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {FINDING_BARRIER,
                                  SEVERITY_ERROR,
                                  CAUSE,
                                  {vgpu_blamed_place(warp, first_lane(lanes), instruction)}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    const uint32_t absent = first_lane(~lanes);
    vgpu_phrase reason =
        vgpu_phrase_of("its warp has only %u threads", lane_count(existing_lanes(warp)));
    if (existing_lanes(warp) >> absent & 1)
        reason = vgpu_phrase_of("%s %s", vgpu_lane_phrase(warp, absent).text,
                                warp->live >> absent & 1 ? "is elsewhere" : "has returned");
    vgpu_add_finding(checks, &key, 1,
                     "In %s, %s reaches a matrix operation of the whole warp, but %s.",
                     vgpu_current_operation(checks)->name,
                     vgpu_lane_phrase(warp, first_lane(lanes)).text, reason.text);
}

void vgpu_on_different_matrices(const vgpu_warp *warp, const vgpu_instruction *instruction,
                                uint32_t lane, uint32_t other) {
    static const char CAUSE[] =
        "A warp loads or stores one tile together, so all its threads must give load_matrix_sync "
        "and store_matrix_sync the same pointer and leading dimension. Work them out from the "
        "warp's number, such as threadIdx.x / 32.";
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {
        FINDING_BARRIER, SEVERITY_ERROR, CAUSE, {vgpu_blamed_place(warp, lane, instruction)}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    vgpu_add_finding(checks, &key, 1,
                     "In %s, %s and %s name different matrices for one WMMA fragment.",
                     vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
                     vgpu_lane_phrase(warp, other).text);
}

void vgpu_on_misaligned_matrix(const vgpu_warp *warp, const vgpu_instruction *instruction,
                               uint32_t lane, uint64_t address, uint64_t stride_bytes) {
    static const char CAUSE[] =
        "load_matrix_sync and store_matrix_sync need a pointer that is aligned to 32 bytes, and a "
        "leading dimension that is a multiple of 16 bytes: of 8 halves, or 4 floats. Pad rows by "
        "that.";
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {
        FINDING_MISALIGNED, SEVERITY_ERROR, CAUSE, {vgpu_blamed_place(warp, lane, instruction)}};
    const vgpu_phrase fault =
        stride_bytes % MATRIX_ALIGNMENT
            ? vgpu_phrase_of("whose rows are %" PRIu64 " bytes apart", stride_bytes)
            : vgpu_phrase_of("that starts %" PRIu64 " bytes past an aligned address",
                             address % MATRIX_ALIGNMENT);
    vgpu_add_finding(checks, &key, 1, "In %s, %s moves a WMMA fragment of a matrix %s.",
                     vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
                     fault.text);
}
