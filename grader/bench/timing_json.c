#include "bench/timing_json.h"

#include "bench/spread.h"
#include "record/estimate_json.h"
#include "support/text.h"

static const struct {
    const char *key;
    bool needs_work; // it is known only if the assignment states its work
} FIGURES[FIGURE_COUNT] = {
    [FIGURE_KERNEL_MS] = {"kernel_ms", false},
    [FIGURE_TO_DEVICE_MS] = {"to_device_ms", false},
    [FIGURE_TO_HOST_MS] = {"to_host_ms", false},
    [FIGURE_BUSY_MS] = {"busy_ms", false},
    [FIGURE_GB_PER_SECOND] = {"gb_per_second", true},
    [FIGURE_GFLOP_PER_SECOND] = {"gflop_per_second", true},
    [FIGURE_SHARE] = {"share", true},
};

static bool is_known(const TimedRun *run, Figure figure) {
    return !FIGURES[figure].needs_work || run->figures[figure] > 0;
}

static void write_kernels(const TimedRun *run, cJSON *json) {
    cJSON *kernels = json_set_list(json, "kernels");
    FOR_EACH (kernel, run->kernels) {
        cJSON *item = json_append_object(kernels);
        json_set_string(item, "name", kernel->name);
        if (kernel->device)
            json_set_number(item, "device", kernel->device);
        json_set_number(item, "launches", kernel->launches);
        json_set_number(item, "ms", kernel->ms);
        kernel_estimate_to_json(&kernel->estimate, item);
    }
}

static void write_case(const TimedCase *timed, cJSON *json) {
    json_set_string(json, "name", timed->name);
    json_set_string(json, "label", timed->label);
    cJSON *runs = json_set_list(json, "runs");
    FOR_EACH (run, timed->runs) {
        cJSON *item = json_append_object(runs);
        for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
            if (is_known(run, figure))
                json_set_number(item, FIGURES[figure].key, run->figures[figure]);
        write_kernels(run, item);
    }
    const TimedRun *middle = spread_middle_run(timed);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (!is_known(middle, figure))
            continue;
        Spread spread = spread_of(timed, figure);
        cJSON *item = json_set_object(json, FIGURES[figure].key);
        json_set_number(item, "median", spread.median);
        json_set_number(item, "min", spread.min);
        json_set_number(item, "max", spread.max);
    }
    write_kernels(middle, json);
}

static void write_program(const TimedProgram *program, cJSON *json) {
    json_set_string(json, "file", program->file);
    json_set_string(json, "status", status_name(program->status));
    json_set_string(json, "message", program->message);
    json_set_string(json, "output", program->output);
    cJSON *cases = json_set_list(json, "cases");
    FOR_EACH (timed, program->cases)
        write_case(timed, json_append_object(cases));
    json_set_string(json, "id", program->id);
    json_set_string(json, "name", program->name);
    if (program->rank > 0)
        json_set_number(json, "rank", program->rank);
}

cJSON *timing_to_json(const Timing *timing) {
    cJSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "format", 1);
    json_set_string(json, "assignment", timing->assignment);
    json_set_string(json, "device_name", timing->device_name);
    json_set_number(json, "repeats", timing->repeats);
    run_estimate_to_json(&timing->estimate, json);
    if (timing->peak.bytes > 0)
        json_set_number(json, "copy_gb_per_second", timing->peak.bytes / 1e9);
    if (timing->peak.flops > 0)
        json_set_number(json, "cublas_gflop_per_second", timing->peak.flops / 1e9);
    cJSON *programs = json_set_list(json, "programs");
    FOR_EACH (program, timing->programs)
        write_program(program, json_append_object(programs));
    return json;
}
