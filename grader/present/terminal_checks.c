// What the virtual GPU saw, as text: findings and counters.
#include "present/console.h"
#include "present/costs.h"
#include "present/terminal.h"
#include "support/text.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_FINDINGS = 10, KERNELS_PER_TABLE = 3, LEAST_LABEL_WIDTH = 22, COLUMN_WIDTH = 22 };

static void print_place(FILE *out, Place place) {
    console_print(out, STYLE_CYAN, "%s:%d", place.file, place.line);
}

void terminal_source_line(FILE *out, Place place) {
    if (!place.text)
        return;
    console_print(out, STYLE_DIM, "%8d | ", place.line);
    fprintf(out, "%s\n", place.text);
}

void terminal_finding_heading(FILE *out, const Finding *finding, Place place, double count) {
    if (place.file) {
        print_place(out, place);
        fputs(": ", out);
    }
    console_print(out, finding->severity == SEVERITY_ERROR ? STYLE_RED : STYLE_YELLOW, "%s: %s",
                  SEVERITY_NAMES[finding->severity], finding->kind);
    if (count > 1)
        console_print(out, STYLE_DIM, ", %s times", costs_count(count).text);
}

static void print_finding(FILE *out, const FoldedFinding *folded) {
    const Finding *finding = folded->first;
    fputc('\n', out);
    terminal_finding_heading(out, finding, finding_place(finding), folded->count);
    if (folded->datasets.count > 0) {
        OWNED char *datasets = folded_datasets(folded);
        console_print(out, STYLE_DIM, ", on %s", datasets);
    }
    fputc('\n', out);
    console_paragraph(out, 4, STYLE_PLAIN, finding->message);
    FOR_EACH (place, finding->locations)
        if (!finding_repeats_place(finding, place))
            terminal_source_line(out, *place);
    console_paragraph(out, 4, STYLE_DIM, finding->cause);
}

void terminal_findings(FILE *out, FoldedFindings findings) {
    for (size_t i = 0; i < findings.count && i < MOST_FINDINGS; i++)
        print_finding(out, &findings.items[i]);
    if (findings.count > MOST_FINDINGS)
        fprintf(out, "\nThere are more findings. Mend these first.\n");
}

static int label_width(CounterRows rows) {
    size_t width = LEAST_LABEL_WIDTH;
    FOR_EACH (row, rows)
        width = MAX(width, strlen(costs_row_label(*row).text));
    return (int)width;
}

// A column for each of `count` kernels.
static void print_table(FILE *out, const Checks *checks, CounterRows rows, const Kernel *kernels,
                        size_t count) {
    const int width = label_width(rows);
    fprintf(out, "  %*s", width, "");
    for (size_t i = 0; i < count; i++)
        console_print(out, STYLE_BOLD, " %*.*s", COLUMN_WIDTH, COLUMN_WIDTH, kernels[i].name);
    fputc('\n', out);
    if (costs_has_device_row(checks)) {
        fprintf(out, "  %-*s", width, "device");
        for (size_t i = 0; i < count; i++)
            fprintf(out, " %*d", COLUMN_WIDTH, kernels[i].device);
        fputc('\n', out);
    }
    FOR_EACH (row, rows) {
        fprintf(out, "  %-*s", width, costs_row_label(*row).text);
        for (size_t i = 0; i < count; i++)
            fprintf(out, " %*s", COLUMN_WIDTH, costs_cell(&kernels[i], *row).text);
        fputc('\n', out);
    }
}

static void print_worst_line(FILE *out, const Checks *checks, const Kernel *kernel) {
    const LineCounts *line = costs_worst_line(kernel);
    if (!line || !line->place.text)
        return;
    fprintf(out, "  Worst line of %.40s%s, ", kernel->name, costs_on_device(checks, kernel).text);
    print_place(out, line->place);
    console_print(out, costs_is_wasteful(&line->counts) ? STYLE_YELLOW : STYLE_PLAIN, ": %s",
                  costs_line_cost(&line->counts).text);
    fputc('\n', out);
    terminal_source_line(out, line->place);
}

void terminal_counters(FILE *out, const Checks *checks, const char *dataset) {
    console_print(out, STYLE_BOLD, "\nCounters%s%s", dataset ? " on dataset " : "", dataset ?: "");
    fputc('\n', out);
    if (!checks->reported) {
        fputs("  Nothing was counted, as the virtual GPU gave no report.\n", out);
        return;
    }
    size_t count = checks->kernels.count;
    if (count == 0)
        fputs("  No kernel ran.\n", out);
    OWNED_ARENA arena = {0};
    CounterRows rows = costs_rows(checks, &arena);
    for (size_t first = 0; first < count; first += KERNELS_PER_TABLE)
        print_table(out, checks, rows, &checks->kernels.items[first],
                    MIN(count - first, KERNELS_PER_TABLE));
    fprintf(out, "  Bytes copied: %s to the device, %s back, %s within it\n",
            costs_count(checks->copied_bytes[COPY_TO_DEVICE]).text,
            costs_count(checks->copied_bytes[COPY_TO_HOST]).text,
            costs_count(checks->copied_bytes[COPY_WITHIN_DEVICE]).text);
    if (checks->peer_bytes > 0)
        fprintf(out, "  Of the last, %s went from one GPU to another\n",
                costs_count(checks->peer_bytes).text);
    FOR_EACH (kernel, checks->kernels)
        print_worst_line(out, checks, kernel);
    terminal_estimate(out, checks);
}
