#include "exec/summary.h"

#include "present/console.h"
#include "present/estimate_words.h"
#include "present/terminal.h"
#include "support/text.h"

#include <string.h>
#include <unistd.h>

enum { MOST_FINDINGS = 20 };

// Compilers record full paths. Those under the working folder are shown from there.
static const char *shown_name(const char *path) {
    OWNED char *here = getcwd(NULL, 0);
    const bool inside = here && text_starts_with(path, here) && path[strlen(here)] == '/';
    return inside ? path + strlen(here) + 1 : path;
}

static void print_finding(FILE *out, const Finding *finding) {
    Place place = finding_place(finding);
    if (place.file)
        place.file = shown_name(place.file);
    fputs("  ", out);
    terminal_finding_heading(out, finding, place, finding->count);
    fputc('\n', out);
    console_paragraph(out, 6, STYLE_PLAIN, finding->message);
}

static void print_findings(FILE *out, const Checks *checks, size_t programs) {
    size_t errors = 0;
    FOR_EACH (finding, checks->findings)
        errors += finding->severity == SEVERITY_ERROR;
    const size_t warnings = checks->findings.count - errors;
    console_print(out, STYLE_BOLD,
                  "wb: %zu program%s ran on the virtual GPU, with %zu error%s and %zu warning%s.",
                  programs, text_plural(programs), errors, text_plural(errors), warnings,
                  text_plural(warnings));
    fputc('\n', out);
    if (checks->kernels.count > 0 && checks->estimate.card)
        fprintf(out, "wb: Events' times are estimates %s. Other clocks time the interpreter.\n",
                estimate_caveat(&checks->estimate).text);
    for (size_t i = 0; i < checks->findings.count && i < MOST_FINDINGS; i++)
        print_finding(out, &checks->findings.items[i]);
    if (checks->findings.count > MOST_FINDINGS)
        fputs("  There are more findings. Mend these first.\n", out);
}

void exec_print_summary(FILE *out, const RunRecord *record, size_t programs) {
    if (programs > 0)
        print_findings(out, &record->checks, programs);
    else if (!record->on_gpu)
        fputs("wb: No program ran on the virtual GPU.\n", out);
    if (*record->message)
        fprintf(out, "wb: %s\n", record->message);
}
