#include "bench/spread.h"

#include "support/text.h"

#include <stdlib.h>

typedef struct {
    double value;
    const cJSON *run;
} Sample;

static int by_value(const void *left, const void *right) {
    const Sample *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

// Returns the middle run.
static const cJSON *summarize_key(cJSON *result, const char *key) {
    const cJSON *run, *runs = json_get(result, "runs");
    OWNED Sample *samples = allocated(calloc(cJSON_GetArraySize(runs), sizeof *samples));
    size_t count = 0;
    cJSON_ArrayForEach (run, runs)
        samples[count++] = (Sample){json_number(run, key), run};
    qsort(samples, count, sizeof *samples, by_value);

    cJSON *spread = allocated(cJSON_CreateObject());
    json_set_number(spread, "median",
                    (samples[(count - 1) / 2].value + samples[count / 2].value) / 2);
    json_set_number(spread, "min", samples[0].value);
    json_set_number(spread, "max", samples[count - 1].value);
    json_set(result, key, spread);
    return samples[(count - 1) / 2].run;
}

void spread_summarize(cJSON *result) {
    const cJSON *item, *first = cJSON_GetArrayItem(json_get(result, "runs"), 0);
    cJSON_ArrayForEach (item, first) {
        if (cJSON_IsNumber(item))
            summarize_key(result, item->string);
    }
    const cJSON *middle = summarize_key(result, "kernel_ms");
    json_set(result, "kernels", allocated(cJSON_Duplicate(json_get(middle, "kernels"), true)));
}

double spread_median(const cJSON *result, const char *key) {
    return json_number(json_get(result, key), "median");
}
