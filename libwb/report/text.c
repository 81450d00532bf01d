// WB_FORMAT=text: the plain output of the courses since 2019, with the Teaching Kit's timer lines.
#include "libwb/formats/number.h"
#include "libwb/report/forms.h"

static void print_log(const char *session, const wb_entry *entry) {
    (void)session;
    flockfile(stdout);
    fwrite(entry->message.bytes, 1, entry->message.length, stdout);
    putchar('\n');
    funlockfile(stdout);
}

static void print_timer(const char *session, const wb_entry *start, const wb_entry *stop) {
    (void)session;
    char milliseconds[WB_NUMBER_SIZE];
    *wb_print_rounded(milliseconds, (double)(stop->facts.time - start->facts.time) / 1e6, 6) = '\0';
    printf("[TIME][%s][%.*s][%.*s: %d-%d] Elapsed time: %s ms\n",
           wb_kind_name(start->facts.category), (int)start->message.length, start->message.bytes,
           (int)stop->file.length, stop->file.bytes, start->facts.line, stop->facts.line,
           milliseconds);
}

static void print_verdict(const wb_verdict *verdict) {
    printf("%s%s\n", verdict->correct ? "" : "Solution is NOT correct\n", verdict->message);
}

const wb_live_form wb_text_form = {print_log, print_timer, print_verdict};
