#include "check/estimate/totals.h"

#include <math.h>

#include "base/json.h"
#include "check/state.h"
#include "protocol/rates.h"

// One piece of work has several parts where a kernel launches others.
void vgpu_add_job(vgpu_checks *checks, vgpu_job job) {
    vgpu_job *sum = &checks->estimator.job;
    *sum = (vgpu_job){job.engine, sum->microseconds + job.microseconds,
                      fmin(fmax(sum->share, job.share), 1)};
}

void vgpu_swap_job(vgpu_checks *checks, vgpu_job *job) {
    const vgpu_job running = checks->estimator.job;
    checks->estimator.job = *job;
    *job = running;
}

vgpu_diagnosis *vgpu_add_estimate(vgpu_checks *checks, vgpu_kernel_estimate *total,
                                  const vgpu_work_estimate *estimate) {
    const double microseconds = estimate->microseconds;
    vgpu_add_job(checks, (vgpu_job){ENGINE_COMPUTE, microseconds, estimate->share_of_card});
    total->microseconds += microseconds;
    total->dram_bytes += estimate->dram_bytes;
    total->occupancy += microseconds * estimate->occupancy;
    total->share_of_peak += microseconds * estimate->share_of_peak;

    __auto_type alike = &total->by_limit[estimate->limit];
    alike->microseconds += microseconds;
    if (microseconds <= alike->longest)
        return NULL;
    alike->longest = microseconds;
    if (!alike->diagnosis)
        alike->diagnosis = vgpu_arena_take(&checks->counters.arena, 1, sizeof *alike->diagnosis);
    return alike->diagnosis;
}

cJSON *vgpu_estimate_json(const vgpu_kernel_estimate *total) {
    int limit = 0;
    for (int other = 0; other < LIMIT_COUNT; other++)
        if (total->by_limit[other].microseconds > total->by_limit[limit].microseconds)
            limit = other;
    const vgpu_diagnosis *diagnosis = total->by_limit[limit].diagnosis;
    if (!diagnosis)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    vgpu_add_rounded(object, "microseconds", total->microseconds);
    cJSON_AddStringToObject(object, "card", VGPU_RATES.card);
    cJSON_AddStringToObject(object, "limit", diagnosis->limit);
    cJSON_AddStringToObject(object, "reason", diagnosis->reason.text);
    if (diagnosis->place.file) {
        cJSON_AddStringToObject(object, "file", diagnosis->place.file);
        cJSON_AddNumberToObject(object, "line", diagnosis->place.line);
    }
    vgpu_add_rounded(object, "occupancy", total->occupancy / total->microseconds);
    vgpu_add_rounded(object, "share_of_peak", total->share_of_peak / total->microseconds);
    cJSON_AddNumberToObject(object, "dram_bytes", round(total->dram_bytes));
    return object;
}
