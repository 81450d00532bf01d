#include "present/costs.h"

#include "support/text.h"

#include <stdio.h>
#include <string.h>

static double sectors(const cJSON *counts) {
    return json_number(counts, "global_load_sectors") + json_number(counts, "global_store_sectors");
}

static double fewest_sectors(const cJSON *counts) {
    return json_number(counts, "global_load_sectors_ideal") +
           json_number(counts, "global_store_sectors_ideal");
}

// A row that starts in the middle of a sector costs a little, and that is nobody's mistake.
static bool is_uncoalesced(const cJSON *counts) {
    return sectors(counts) > 1.5 * fewest_sectors(counts);
}

bool costs_is_wasteful(const cJSON *counts) {
    return is_uncoalesced(counts) || json_number(counts, "bank_conflicts") > 0;
}

const cJSON *costs_worst_line(const cJSON *kernel) {
    const cJSON *line, *worst = NULL;
    double most = 0;
    cJSON_ArrayForEach (line, json_get(kernel, "lines")) {
        double waste = (is_uncoalesced(line) ? sectors(line) - fewest_sectors(line) : 0) +
                       json_number(line, "bank_conflicts");
        double traffic = sectors(line) + json_number(line, "shared_requests") +
                         json_number(line, "global_atomics") + json_number(line, "shared_atomics");
        if (1000 * waste + traffic > most) {
            most = 1000 * waste + traffic;
            worst = line;
        }
    }
    return worst;
}

static __attribute__((format(printf, 2, 3))) void append(Phrase *phrase, const char *format, ...) {
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

Phrase costs_count(double count) {
    Phrase phrase = {""};
    const char *unit = "kMGT";
    double scaled = count / 1000;
    for (; scaled >= 999.5 && unit[1]; unit++)
        scaled /= 1000;
    if (count < 10000)
        append(&phrase, "%.0f", count);
    else
        append(&phrase, "%.3g%c", scaled, *unit);
    return phrase;
}

Phrase costs_line_cost(const cJSON *line) {
    static const char *const parts[][2] = {
        {"global_loads", "loads"},
        {"global_stores", "stores"},
        {"shared_loads", "shared loads"},
        {"shared_stores", "shared stores"},
        {"bank_conflicts", "bank conflicts"},
        {"constant_reads", "constant reads"},
        {"global_atomics", "atomics"},
        {"shared_atomics", "shared atomics"},
        {"barriers", "barriers"},
        {"divergent_branches", "divergent"},
        {"flops", "flops"},
    };
    Phrase phrase = {""};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (json_number(line, parts[i][0]) > 0)
            append(&phrase, "%s%s %s", *phrase.text ? ", " : "",
                   costs_count(json_number(line, parts[i][0])).text, parts[i][1]);
    if (is_uncoalesced(line))
        append(&phrase, ", %.1fx the fewest sectors", sectors(line) / fewest_sectors(line));
    return phrase;
}

static void append_extent(Phrase *phrase, const cJSON *extent) {
    int used = cJSON_GetArraySize(extent);
    while (used > 1 && cJSON_GetNumberValue(cJSON_GetArrayItem(extent, used - 1)) == 1)
        used--;
    for (int i = 0; i < used && i < 3; i++)
        append(phrase, "%s%.0f", i ? "x" : "", cJSON_GetNumberValue(cJSON_GetArrayItem(extent, i)));
}

Phrase costs_shape(const cJSON *kernel) {
    Phrase phrase = {""};
    const cJSON *shape = cJSON_GetArrayItem(json_get(kernel, "shapes"), 0);
    if (!shape || json_flag(kernel, "library"))
        return phrase;
    append_extent(&phrase, json_get(shape, "grid"));
    append(&phrase, " of ");
    append_extent(&phrase, json_get(shape, "block"));
    append(&phrase, "%s", shape->next ? ", ..." : "");
    return phrase;
}

Phrase costs_duration(double nanoseconds) {
    Phrase phrase = {""};
    if (nanoseconds < 999.5e3)
        append(&phrase, "%.3g us", nanoseconds / 1e3);
    else if (nanoseconds < 999.5e6)
        append(&phrase, "%.3g ms", nanoseconds / 1e6);
    else
        append(&phrase, "%.2f s", nanoseconds / 1e9);
    return phrase;
}

static Phrase format_count(const cJSON *counts, const char *key) {
    return costs_count(json_number(counts, key));
}

static Phrase format_shape(const cJSON *counts, const char *key) {
    (void)key;
    return costs_shape(counts);
}

static Phrase format_sectors(const cJSON *counts, const char *key) {
    OWNED char *ideal = text_format("%s_ideal", key);
    Phrase phrase = format_count(counts, key);
    if (json_number(counts, ideal) > 0)
        append(&phrase, " (%.1fx)", json_number(counts, key) / json_number(counts, ideal));
    return phrase;
}

static Phrase format_divergence(const cJSON *counts, const char *key) {
    Phrase phrase = format_count(counts, key);
    append(&phrase, " of %s", format_count(counts, "branches").text);
    return phrase;
}

const CounterRow COUNTER_ROWS[] = {
    {"launches", format_count, "launches"},
    {"blocks of threads", format_shape, "threads"},
    {"streams", format_count, "streams"},
    {"global loads", format_count, "global_loads"},
    {"  sectors (x fewest)", format_sectors, "global_load_sectors"},
    {"global stores", format_count, "global_stores"},
    {"  sectors (x fewest)", format_sectors, "global_store_sectors"},
    {"shared loads", format_count, "shared_loads"},
    {"shared stores", format_count, "shared_stores"},
    {"bank conflicts", format_count, "bank_conflicts"},
    {"constant reads", format_count, "constant_reads"},
    {"global atomics", format_count, "global_atomics"},
    {"shared atomics", format_count, "shared_atomics"},
    {"barriers", format_count, "barriers"},
    {"divergent branches", format_divergence, "divergent_branches"},
    {"flops", format_count, "flops"},
    {0},
};

bool costs_row_is_used(const CounterRow *row, const cJSON *kernels) {
    double usual = strcmp(row->key, "streams") == 0 ? 1 : 0;
    const cJSON *kernel;
    cJSON_ArrayForEach (kernel, kernels)
        if (json_number(kernel, row->key) > usual)
            return true;
    return false;
}
