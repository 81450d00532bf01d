// The estimate, as text.
#include "present/console.h"
#include "present/estimate_words.h"
#include "present/terminal.h"
#include "support/text.h"

void terminal_kernel_estimate(FILE *out, const char *name, const char *on_device, double launches,
                              const KernelEstimate *estimate) {
    if (!estimate->card)
        return;
    console_print(out, STYLE_BOLD, "  %.60s", name);
    fprintf(out, "%s: %s", on_device, estimate_time(estimate->microseconds).text);
    if (launches > 1)
        fprintf(out, " in %s launches", costs_count(launches).text);
    fprintf(out, ", %s\n", estimate_shares(estimate).text);
    OWNED char *sentence = text_format("Bound by %s: %s.", estimate->limit, estimate->reason);
    console_paragraph(out, 4, STYLE_PLAIN, sentence);
    terminal_source_line(out, estimate->place);
}

void terminal_estimate(FILE *out, const Checks *checks) {
    if (!checks->estimate.card)
        return;
    console_print(out, STYLE_BOLD, "\nEstimated time");
    console_print(out, STYLE_DIM, " (%s)", estimate_caveat(&checks->estimate).text);
    fputc('\n', out);
    FOR_EACH (kernel, checks->kernels)
        terminal_kernel_estimate(out, kernel->name, costs_on_device(checks, kernel).text,
                                 kernel->counts.of[COUNTER_LAUNCHES], &kernel->estimate);
    console_paragraph(out, 2, STYLE_PLAIN, estimate_totals(&checks->estimate).text);
}
