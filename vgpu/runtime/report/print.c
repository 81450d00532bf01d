#include "runtime/report/print.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/report/report.h"
#include "runtime/report/source.h"

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define YELLOW "\033[1;33m"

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

static void print_place(vgpu_place place) {
    if (place.file)
        fprintf(stderr, "%s%s:%d:%s ", style(BOLD), shown_name(place.file), place.line, plain());
    else
        fputs("wb: ", stderr);
}

static void print_source(vgpu_place place) {
    char *line = vgpu_read_source_line(place);
    if (line)
        fprintf(stderr, "%6d | %s\n", place.line, line);
    free(line);
}

static void print_label(vgpu_place place, const char *colour, const char *label) {
    print_place(place);
    fprintf(stderr, "%s%s:%s ", style(colour), label, plain());
}

static void print_other_line(vgpu_place first, vgpu_place other) {
    bool same_file = first.file && strcmp(first.file, other.file) == 0;
    if (!same_file)
        fprintf(stderr, "  in %s:%d:\n", shown_name(other.file), other.line);
    if (!same_file || first.line != other.line)
        print_source(other);
}

void vgpu_print_finding(const vgpu_finding *finding) {
    if (is_quiet())
        return;
    const vgpu_finding_key *key = &finding->key;
    bool is_error = key->severity == SEVERITY_ERROR;
    print_label(key->places[0], is_error ? RED : YELLOW, is_error ? "error" : "warning");
    fprintf(stderr, "%s [%s]\n", finding->message, vgpu_finding_kind_name(key->kind));
    print_source(key->places[0]);
    if (key->places[1].file)
        print_other_line(key->places[0], key->places[1]);
    fprintf(stderr, "  %s\n\n", key->cause);
}

void vgpu_print_ending(vgpu_place place, const char *message, const char *cause) {
    if (is_quiet())
        return;
    print_label(place, RED, "stopped");
    fprintf(stderr, "%s\n", message);
    print_source(place);
    if (cause)
        fprintf(stderr, "  %s\n\n", cause);
}

void vgpu_print_unsupported(vgpu_place place, const char *feature) {
    print_label(place, YELLOW, "unsupported");
    fprintf(stderr, "The virtual GPU cannot run %s.\n", feature);
    print_source(place);
    fputs("  This is a limit of wb, not a mistake in the program. Run it on a real GPU.\n", stderr);
}

static void print_repeats(const vgpu_finding *finding) {
    fputs("  ", stderr);
    print_place(finding->key.places[0]);
    fprintf(stderr, "%s, %" PRIu64 " times\n", vgpu_finding_kind_name(finding->key.kind),
            finding->count);
}

void vgpu_print_summary(void) {
    if (is_quiet())
        return;
    if (vgpu_report.gave_times)
        fputs("wb: Times on the virtual GPU say nothing about a real one.\n", stderr);
    int errors = 0, warnings = 0;
    for (const vgpu_finding *each = vgpu_first_finding(vgpu_the_checks); each; each = each->next)
        ++*(each->key.severity == SEVERITY_ERROR ? &errors : &warnings);
    if (errors + warnings > 0)
        fprintf(stderr, "%swb: The virtual GPU found %d error%s and %d warning%s.%s\n", style(BOLD),
                errors, errors == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s", plain());
    for (const vgpu_finding *each = vgpu_first_finding(vgpu_the_checks); each; each = each->next)
        if (each->count > 1)
            print_repeats(each);
}
