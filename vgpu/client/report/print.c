#include "client/report/print.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "client/report/source.h"
#include "protocol/rates.h"

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define YELLOW "\033[1;33m"

static struct {
    bool gave_times;
    int counts[SEVERITY_WARNING + 1];
    FILE *repeats; // writes to `repeat_lines`
    char *repeat_lines;
    size_t repeat_length;
} summary;

static bool rebuild_helps;

static bool is_quiet(void) {
    const char *quiet = getenv("WB_VGPU_QUIET");
    return quiet && strcmp(quiet, "1") == 0;
}

static const char *style(const char *code) {
    const char *no_colour = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && !(no_colour && *no_colour) ? code : "";
}

static const char *plain(void) {
    return style("\033[0m");
}

static const char *shown_name(const char *path) {
    const char *file = vgpu_source_name(path);
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    bool inside = length > 0 && strncmp(file, folder, length) == 0 && file[length] == '/';
    return inside ? file + length + 1 : file;
}

static void print_place(FILE *stream, vgpu_place place) {
    if (place.file)
        fprintf(stream, "%s%s:%d:%s ", style(BOLD), shown_name(place.file), place.line, plain());
    else
        fputs("wb: ", stream);
}

static void print_source(vgpu_place place) {
    char *line = vgpu_read_source_line(place);
    if (line)
        fprintf(stderr, "%6d | %s\n", place.line, line);
    free(line);
}

static void print_label(vgpu_place place, const char *colour, const char *label) {
    print_place(stderr, place);
    fprintf(stderr, "%s%s:%s ", style(colour), label, plain());
}

static void print_other_line(vgpu_place first, vgpu_place other) {
    bool same_file = first.file && strcmp(first.file, other.file) == 0;
    if (!same_file)
        fprintf(stderr, "  in %s:%d:\n", shown_name(other.file), other.line);
    if (!same_file || first.line != other.line)
        print_source(other);
}

static void print_finding(vgpu_severity severity, const char *const strings[REMARK_STRINGS],
                          const vgpu_place places[2]) {
    bool is_error = severity == SEVERITY_ERROR;
    print_label(places[0], is_error ? RED : YELLOW, is_error ? "error" : "warning");
    fprintf(stderr, "%s [%s]\n", strings[REMARK_MESSAGE], strings[REMARK_LABEL]);
    print_source(places[0]);
    if (places[1].file)
        print_other_line(places[0], places[1]);
    fprintf(stderr, "  %s\n\n", strings[REMARK_CAUSE]);
}

void vgpu_print_ending(vgpu_place place, const char *message, const char *cause) {
    if (is_quiet())
        return;
    print_label(place, RED, "stopped");
    fprintf(stderr, "%s\n", message);
    print_source(place);
    if (cause && *cause)
        fprintf(stderr, "  %s\n\n", cause);
}

static void print_unsupported(vgpu_place place, const char *feature) {
    print_label(place, YELLOW, "unsupported");
    fprintf(stderr, "The virtual GPU cannot run %s.\n", feature);
    print_source(place);
    if (!rebuild_helps)
        fputs("  This is a limit of wb, not a mistake in the program. Run it on a real GPU.\n",
              stderr);
}

static void add_to_summary(const vgpu_notice *total, const char *kind, vgpu_place place) {
    summary.counts[total->remark.severity]++;
    if (total->remark.count == 1)
        return;
    if (!summary.repeats)
        summary.repeats =
            vgpu_needed(open_memstream(&summary.repeat_lines, &summary.repeat_length));
    fputs("  ", summary.repeats);
    print_place(summary.repeats, place);
    fprintf(summary.repeats, "%s, %" PRIu64 " times\n", kind, total->remark.count);
}

static vgpu_place place_of(const char *file, int line) {
    return (vgpu_place){*file ? file : NULL, line};
}

void vgpu_print_remark(const vgpu_notice *notice, const char *payload) {
    const char *strings[REMARK_STRINGS];
    for (int i = 0; i < REMARK_STRINGS; i++) {
        strings[i] = payload;
        payload += strlen(payload) + 1;
    }
    const vgpu_place places[] = {place_of(strings[REMARK_FILE], notice->remark.line),
                                 place_of(strings[REMARK_OTHER_FILE], notice->remark.other_line)};
    if (notice->kind == NOTICE_STOPPED && notice->remark.reason == STOPPED_UNSUPPORTED)
        print_unsupported(places[0], strings[REMARK_MESSAGE]);
    else if (is_quiet())
        return;
    else if (notice->kind == NOTICE_STOPPED)
        vgpu_print_ending(places[0], strings[REMARK_MESSAGE], strings[REMARK_CAUSE]);
    else if (notice->kind == NOTICE_FINDING)
        print_finding(notice->remark.severity, strings, places);
    else
        add_to_summary(notice, strings[REMARK_LABEL], places[0]);
}

void vgpu_note_that_times_were_given(void) {
    summary.gave_times = true;
}

void vgpu_note_that_a_rebuild_helps(void) {
    rebuild_helps = true;
}

void vgpu_print_summary(void) {
    if (is_quiet())
        return;
    if (summary.gave_times)
        fprintf(stderr, "wb: The events' times are estimates for an %s, typically within %.0f%%.\n",
                VGPU_RATES.card, 100 * VGPU_MEDIAN_ERROR);
    const int errors = summary.counts[SEVERITY_ERROR], warnings = summary.counts[SEVERITY_WARNING];
    if (errors + warnings > 0)
        fprintf(stderr, "%swb: The virtual GPU found %d error%s and %d warning%s.%s\n", style(BOLD),
                errors, errors == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s", plain());
    if (summary.repeats && fflush(summary.repeats) == 0)
        fputs(summary.repeat_lines, stderr);
}
