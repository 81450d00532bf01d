// The estimate, as text.
#include "present/console.h"
#include "present/estimate_words.h"
#include "present/terminal.h"
#include "support/text.h"

void terminal_kernel_estimates(FILE *out, const Checks *checks) {
    FOR_EACH (kernel, checks->kernels) {
        const KernelEstimate *estimate = &kernel->estimate;
        if (!estimate->card)
            continue;
        const double launches = kernel->counts.of[COUNTER_LAUNCHES];
        console_print(out, STYLE_BOLD, "  %.60s", kernel->name);
        fprintf(out, ": %s", estimate_time(estimate->microseconds).text);
        if (launches > 1)
            fprintf(out, " in %s launches", costs_count(launches).text);
        fprintf(out, ", %s\n", estimate_shares(estimate).text);
        OWNED char *sentence = text_format("Bound by %s: %s.", estimate->limit, estimate->reason);
        console_paragraph(out, 4, STYLE_PLAIN, sentence);
        terminal_source_line(out, estimate->place);
    }
}

void terminal_estimate(FILE *out, const Checks *checks) {
    if (!checks->estimate.card)
        return;
    console_print(out, STYLE_BOLD, "\nEstimated time");
    console_print(out, STYLE_DIM, " (%s)", estimate_caveat(&checks->estimate).text);
    fputc('\n', out);
    terminal_kernel_estimates(out, checks);
    console_paragraph(out, 2, STYLE_PLAIN, estimate_totals(&checks->estimate).text);
}
