// The page's estimate: each kernel's time and limit, and a timeline of the streams.
#include "present/estimate_words.h"
#include "present/html.h"
#include "present/page_parts.h"

#include <math.h>

enum { MOST_STREAMS = 16 };

// The style sheet colours these as it does the program's own timers.
static const char *const KIND_COLOURS[WORK_KIND_COUNT] = {"Compute", "Copy", "GPU"};
static const char *const KIND_LABELS[WORK_KIND_COUNT] = {
    "kernels and work within the device", "copies to the device", "copies to the host"};

static void print_kernel(FILE *out, const Record *record, const Checks *checks,
                         const Kernel *kernel, int number) {
    const KernelEstimate *estimate = &kernel->estimate;
    const double launches = kernel->counts.of[COUNTER_LAUNCHES];
    html_print(out, "<div class=\"estimated\"><p><b>%d. <code>%s</code>%s: %s</b>", number,
               kernel->name, costs_on_device(checks, kernel).text,
               estimate_time(estimate->microseconds).text);
    if (launches > 1)
        html_print(out, " in %s launches", costs_count(launches).text);
    html_print(out, "<small>%s</small></p>\n<p>Bound by <b>%s</b>: %s.</p>\n",
               estimate_shares(estimate).text, estimate->limit, estimate->reason);
    if (estimate->place.text)
        page_place(out, record, &estimate->place);
    fputs("</div>\n", out);
}

static void print_stream(FILE *out, const RunEstimate *estimate, int stream, double start,
                         double length) {
    if (stream == 0)
        fputs("<span>default stream</span>", out);
    else
        html_print(out, "<span>stream %d</span>", stream);
    fputs("<span class=\"track\">", out);
    FOR_EACH (entry, estimate->timeline) {
        if (entry->stream != stream)
            continue;
        html_print(out, "<b data-kind=\"%s\" title=\"%s: %s\" ", KIND_COLOURS[entry->kind],
                   entry->name, estimate_time(entry->end - entry->start).text);
        html_print(out, "style=\"left:%.2f%%;width:%.2f%%\"></b>",
                   fmin(100 * (entry->start - start) / length, 99.5),
                   100 * (entry->end - entry->start) / length);
    }
    fputs("</span>\n", out);
}

// The lowest-numbered stream after this one that has work, or -1.
static int next_stream(const RunEstimate *estimate, int after) {
    int next = -1;
    FOR_EACH (entry, estimate->timeline)
        if (entry->stream > after && (next < 0 || entry->stream < next))
            next = entry->stream;
    return next;
}

static void print_timeline(FILE *out, const RunEstimate *estimate) {
    double start = INFINITY, end = 0;
    FOR_EACH (entry, estimate->timeline) {
        start = fmin(start, entry->start);
        end = fmax(end, entry->end);
    }
    if (end <= start)
        return;
    fputs("<h4>Streams</h4>\n<div class=\"timeline streams\">\n", out);
    int stream = next_stream(estimate, -1);
    for (int shown = 0; stream >= 0 && shown < MOST_STREAMS; shown++) {
        print_stream(out, estimate, stream, start, end - start);
        stream = next_stream(estimate, stream);
    }
    html_print(out, "<span></span><span class=\"ends quiet\"><span>0</span><span>%s</span></span>",
               estimate_time(end - start).text);
    fputs("</div>\n<div class=\"legend\">", out);
    for (WorkKind kind = 0; kind < WORK_KIND_COUNT; kind++)
        html_print(out, "<span><i data-kind=\"%s\"></i>%s</span>", KIND_COLOURS[kind],
                   KIND_LABELS[kind]);
    html_print(out, "</div>\n<p class=\"quiet\">%s%s%s</p>\n", estimate_totals(estimate).text,
               stream >= 0 ? " Further streams are not shown." : "",
               estimate->left_out > 0 ? " Later work is not shown." : "");
}

void page_estimate(FILE *out, const Record *record, const Checks *checks, size_t kernel_count) {
    if (!checks->estimate.card)
        return;
    html_print(out, "<h2>Estimated time <small>%s</small></h2>\n",
               estimate_caveat(&checks->estimate).text);
    fputs("<section class=\"card estimate\">\n", out);
    for (size_t i = 0; i < kernel_count; i++)
        if (checks->kernels.items[i].estimate.card)
            print_kernel(out, record, checks, &checks->kernels.items[i], (int)i + 1);
    print_timeline(out, &checks->estimate);
    page_roofline(out, checks, kernel_count);
    fputs("</section>\n", out);
}
