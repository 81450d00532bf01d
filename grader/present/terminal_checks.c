// What the virtual GPU saw, as text: findings and counters.
#include "present/console.h"
#include "present/costs.h"
#include "present/digest.h"
#include "present/terminal.h"
#include "support/text.h"

#include <string.h>

enum { MOST_FINDINGS = 10, KERNELS_PER_TABLE = 3, LABEL_WIDTH = 22, COLUMN_WIDTH = 22 };

static void print_place(FILE *out, const cJSON *place) {
    console_print(out, STYLE_CYAN, "%s:%.0f", json_text(place, "file"), json_number(place, "line"));
}

void terminal_source_line(FILE *out, const cJSON *place) {
    if (!json_get(place, "text"))
        return;
    console_print(out, STYLE_DIM, "%8.0f | ", json_number(place, "line"));
    fprintf(out, "%s\n", json_text(place, "text"));
}

static void print_finding(FILE *out, const cJSON *finding) {
    const cJSON *place = cJSON_GetArrayItem(json_get(finding, "locations"), 0);
    const char *datasets = json_text(finding, "datasets");
    fputc('\n', out);
    if (place) {
        print_place(out, place);
        fputs(": ", out);
    }
    console_print(out, json_is(finding, "severity", "error") ? STYLE_RED : STYLE_YELLOW, "%s: %s",
                  json_text(finding, "severity"), json_text(finding, "kind"));
    if (json_number(finding, "count") > 1)
        console_print(out, STYLE_DIM, ", %s times",
                      costs_count(json_number(finding, "count")).text);
    if (*datasets)
        console_print(out, STYLE_DIM, ", on dataset%s %s", strchr(datasets, ',') ? "s" : "",
                      datasets);
    fputc('\n', out);
    console_paragraph(out, 4, STYLE_PLAIN, json_text(finding, "message"));
    for (; place; place = place->next)
        if (!place->next || !cJSON_Compare(place, place->next, true))
            terminal_source_line(out, place);
    console_paragraph(out, 4, STYLE_DIM, json_text(finding, "cause"));
}

void terminal_findings(FILE *out, const cJSON *record) {
    OWNED_JSON *findings = digest_findings(record);
    int count = cJSON_GetArraySize(findings);
    for (int i = 0; i < count && i < MOST_FINDINGS; i++)
        print_finding(out, cJSON_GetArrayItem(findings, i));
    if (count > MOST_FINDINGS)
        fprintf(out, "\nThere are more findings. Mend these first.\n");
}

static void print_row(FILE *out, const CounterRow *row, const cJSON *kernel) {
    fprintf(out, "  %-*s", LABEL_WIDTH, row->label);
    for (int i = 0; kernel && i < KERNELS_PER_TABLE; i++, kernel = kernel->next)
        fprintf(out, " %*s", COLUMN_WIDTH, row->format(kernel, row->key).text);
    fputc('\n', out);
}

static void print_table(FILE *out, const cJSON *kernels, const cJSON *first) {
    fprintf(out, "  %*s", LABEL_WIDTH, "");
    const cJSON *kernel = first;
    for (int i = 0; kernel && i < KERNELS_PER_TABLE; i++, kernel = kernel->next)
        console_print(out, STYLE_BOLD, " %*.*s", COLUMN_WIDTH, COLUMN_WIDTH,
                      json_text(kernel, "name"));
    fputc('\n', out);
    for (const CounterRow *row = COUNTER_ROWS; row->label; row++)
        if (costs_row_is_used(row, kernels))
            print_row(out, row, first);
}

static void print_worst_line(FILE *out, const cJSON *kernel) {
    const cJSON *line = costs_worst_line(kernel);
    if (!json_get(line, "text"))
        return;
    fprintf(out, "  Worst line of %.40s, ", json_text(kernel, "name"));
    print_place(out, line);
    console_print(out, costs_is_wasteful(line) ? STYLE_YELLOW : STYLE_PLAIN, ": %s",
                  costs_line_cost(line).text);
    fputc('\n', out);
    terminal_source_line(out, line);
}

void terminal_counters(FILE *out, const cJSON *run) {
    const cJSON *kernels = json_get(run, "kernels"), *copies = json_get(run, "copies"), *kernel;
    const char *name = json_text(run, "name");
    console_print(out, STYLE_BOLD, "\nCounters%s%s", *name ? " on dataset " : "", name);
    fputs(cJSON_GetArraySize(kernels) ? "\n" : "\n  No kernel ran.\n", out);
    for (int i = 0; i < cJSON_GetArraySize(kernels); i += KERNELS_PER_TABLE)
        print_table(out, kernels, cJSON_GetArrayItem(kernels, i));
    fprintf(out, "  Bytes copied: %s to the device, %s back, %s within it\n",
            costs_count(json_number(copies, "host_to_device_bytes")).text,
            costs_count(json_number(copies, "device_to_host_bytes")).text,
            costs_count(json_number(copies, "device_to_device_bytes")).text);
    cJSON_ArrayForEach (kernel, kernels)
        print_worst_line(out, kernel);
}
