// Work that is no kernel of the program's: copies, fills and library calls.
#include <math.h>

#include "check/estimate/model.h"
#include "check/estimate/totals.h"
#include "check/phrases.h"
#include "check/state.h"
#include "protocol/rates.h"

static double dram_microseconds(double bytes) {
    return bytes / vgpu_dram_bytes_per_microsecond();
}

void vgpu_estimate_library_call(vgpu_checks *checks, double bytes, double flops,
                                double flops_per_microsecond, vgpu_kernel_estimate *total) {
    const double moving = dram_microseconds(bytes), computing = flops / flops_per_microsecond;
    const double working = fmax(moving, computing),
                 microseconds = VGPU_RATES.library_call + working;
    const vgpu_limit limit = working < VGPU_RATES.library_call ? LIMIT_LAUNCH
                             : moving > computing              ? LIMIT_DRAM
                                                               : LIMIT_ISSUE;
    vgpu_diagnosis *diagnosis =
        vgpu_add_estimate(checks, total,
                          &(vgpu_work_estimate){.microseconds = microseconds,
                                                .limit = limit,
                                                .share_of_peak = working / microseconds,
                                                .share_of_card = 1,
                                                .dram_bytes = bytes});
    if (diagnosis)
        *diagnosis =
            (vgpu_diagnosis){vgpu_limit_name(limit),
                             vgpu_phrase_of("the call moves %.3g MB for %.3g million FLOPs",
                                            bytes / 1e6, flops / 1e6),
                             vgpu_current_operation(checks)->place};
}

static bool is_on_device(vgpu_copy_place side) {
    return side.region && side.region->kind != REGION_PINNED;
}

static vgpu_l2 *l2_of(vgpu_checks *checks, vgpu_copy_place side) {
    return &checks->estimator.l2[side.region->ordinal];
}

static vgpu_array_use use_of(vgpu_copy_place side, uint64_t bytes) {
    return (vgpu_array_use){side.region->address, side.region->size, side.offset,
                            side.offset + bytes, false};
}

// It runs as a kernel does.
static vgpu_job copy_within_device(vgpu_checks *checks, vgpu_copy_place to,
                                   const vgpu_copy_place *from, uint64_t bytes) {
    const double all_bytes = (from ? 2.0 : 1.0) * (double)bytes;
    vgpu_l2 *l2 = l2_of(checks, to);
    if (from)
        vgpu_leave_in_l2(l2, use_of(*from, bytes), (double)bytes, all_bytes);
    vgpu_leave_in_l2(l2, use_of(to, bytes), (double)bytes, all_bytes);
    l2->now += all_bytes;
    const double working = dram_microseconds(all_bytes);
    return (vgpu_job){ENGINE_COMPUTE, VGPU_RATES.launch + working,
                      working / (VGPU_RATES.launch + working)};
}

// A copy between two GPUs goes as one from pinned memory does.
static vgpu_job copy_over_link(vgpu_checks *checks, vgpu_copy_place to, const vgpu_copy_place *from,
                               uint64_t bytes) {
    const vgpu_rates *rates = &VGPU_RATES;
    if (is_on_device(to))
        vgpu_drop_from_l2(l2_of(checks, to), to.region->address, (double)bytes);
    const double rate = !to.region              ? rates->pageable_bytes_to_host
                        : from && !from->region ? rates->pageable_bytes_to_device
                                                : rates->pinned_bytes;
    return (vgpu_job){is_on_device(to) ? ENGINE_TO_DEVICE : ENGINE_TO_HOST,
                      rates->copy + (double)bytes / rate, 1};
}

void vgpu_estimate_copy(vgpu_checks *checks, vgpu_copy_place to, const vgpu_copy_place *from,
                        uint64_t bytes) {
    const bool is_within =
        is_on_device(to) &&
        (!from || (is_on_device(*from) && from->region->ordinal == to.region->ordinal));
    vgpu_add_job(checks, is_within ? copy_within_device(checks, to, from, bytes)
                                   : copy_over_link(checks, to, from, bytes));
}
