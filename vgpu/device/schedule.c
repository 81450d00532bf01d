#include "device/schedule.h"

#include <math.h>
#include <sys/param.h>

#include "base/json.h"
#include "protocol/rates.h"

static const char *const ENGINE_NAMES[ENGINE_COUNT] = {"kernel", "to_device", "to_host"};
static const char *const TIME_KEYS[ENGINE_COUNT + 1] = {
    "kernel_microseconds", "to_device_microseconds", "to_host_microseconds", "microseconds"};

// Leaves room for the two steps that a job may add.
static void make_room(vgpu_load *load) {
    if (load->count == 0)
        load->count = 1;
    if (load->count + 2 <= VGPU_LOAD_STEPS)
        return;
    const uint32_t dropped = load->count / 4;
    load->count -= dropped;
    memmove(load->steps, load->steps + dropped, load->count * sizeof *load->steps);
}

// The step in which a time lies, or the first.
static uint32_t step_at(const vgpu_load *load, double time) {
    uint32_t i = load->count - 1;
    while (i > 0 && load->steps[i].start > time)
        i--;
    return i;
}

static double earliest_start(const vgpu_load *load, vgpu_job job, double ready) {
    double start = fmax(ready, load->steps[0].start);
    for (uint32_t i = step_at(load, start);
         i + 1 < load->count && load->steps[i].start < start + job.microseconds; i++)
        if (load->steps[i].share + job.share > 1)
            start = load->steps[i + 1].start;
    return start;
}

// Makes a step start at the time, and gives its number.
static uint32_t split_at(vgpu_load *load, double time) {
    const uint32_t i = step_at(load, time);
    if (load->steps[i].start >= time)
        return i;
    memmove(load->steps + i + 1, load->steps + i, (load->count++ - i) * sizeof *load->steps);
    load->steps[i + 1].start = time;
    return i + 1;
}

static void add_load(vgpu_load *load, double start, double end, double share) {
    const uint32_t first = split_at(load, start), last = split_at(load, end);
    for (uint32_t i = first; i < last; i++) {
        if (load->steps[i].share == 0)
            load->busy_microseconds += load->steps[i + 1].start - load->steps[i].start;
        load->steps[i].share += share;
    }
}

double vgpu_book(vgpu_schedule *schedule, vgpu_job job, double ready, const char *name,
                 uint32_t ordinal, uint32_t stream) {
    vgpu_load *engine = &schedule->engines[ordinal][job.engine];
    make_room(engine);
    make_room(&schedule->all);
    const double start = earliest_start(engine, job, ready), end = start + job.microseconds;
    add_load(engine, start, end, job.share);
    add_load(&schedule->all, start, end, 1);
    if (schedule->job_count < VGPU_TIMELINE_ENTRIES)
        schedule->timeline[schedule->job_count] =
            (vgpu_timeline_entry){name, job.engine, stream, start, end};
    schedule->job_count++;
    return end;
}

static void add_roofline(cJSON *object) {
    const double cycles_per_ns = VGPU_RATES.cycles_per_microsecond / 1e3;
    const double multiprocessors = vgpu_measured_profile()->multiprocessors;
    const double warp_fmas = multiprocessors * cycles_per_ns / VGPU_RATES.single_fma.cycles;
    cJSON_AddNumberToObject(object, "gflop_per_second", round(2 * LANES * warp_fmas));
    cJSON_AddNumberToObject(object, "dram_gb_per_second",
                            round(vgpu_dram_bytes_per_microsecond() / 1e3));
    cJSON_AddNumberToObject(object, "l1_gb_per_second",
                            round(multiprocessors * cycles_per_ns * CACHE_LINE_BYTES));
}

cJSON *vgpu_schedule_json(const vgpu_schedule *schedule) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "card", VGPU_RATES.card);
    cJSON_AddNumberToObject(object, "median_error", VGPU_MEDIAN_ERROR);
    vgpu_add_rounded(object, TIME_KEYS[ENGINE_COUNT], schedule->all.busy_microseconds);
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        double microseconds = 0;
        for (int ordinal = 0; ordinal < VGPU_MOST_GPUS; ordinal++)
            microseconds += schedule->engines[ordinal][engine].busy_microseconds;
        vgpu_add_rounded(object, TIME_KEYS[engine], microseconds);
    }
    add_roofline(object);
    const uint64_t count = MIN(schedule->job_count, VGPU_TIMELINE_ENTRIES);
    cJSON *timeline = cJSON_AddArrayToObject(object, "timeline");
    for (const vgpu_timeline_entry *entry = schedule->timeline; entry < schedule->timeline + count;
         entry++) {
        cJSON *item = vgpu_append_object(timeline);
        cJSON_AddStringToObject(item, "name", entry->name);
        cJSON_AddStringToObject(item, "kind", ENGINE_NAMES[entry->engine]);
        cJSON_AddNumberToObject(item, "stream", entry->stream);
        vgpu_add_rounded(item, "start", entry->start);
        vgpu_add_rounded(item, "end", entry->end);
    }
    cJSON_AddNumberToObject(object, "left_out", (double)(schedule->job_count - count));
    return object;
}

static void add_to(cJSON *estimate, const char *key, double more) {
    cJSON *sum = cJSON_GetObjectItem(estimate, key);
    if (cJSON_IsNumber(sum) && more > 0)
        cJSON_SetNumberHelper(sum, sum->valuedouble + more);
}

// The timeline stays the first process's.
void vgpu_merge_schedules(cJSON *estimate, const cJSON *other) {
    for (size_t i = 0; i < COUNT_OF(TIME_KEYS); i++)
        add_to(estimate, TIME_KEYS[i],
               cJSON_GetNumberValue(cJSON_GetObjectItem(other, TIME_KEYS[i])));
    add_to(estimate, "left_out", cJSON_GetNumberValue(cJSON_GetObjectItem(other, "left_out")));
    add_to(estimate, "left_out", cJSON_GetArraySize(cJSON_GetObjectItem(other, "timeline")));
}
