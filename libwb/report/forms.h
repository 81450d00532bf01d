// The three forms of a program's output: one report at exit, or text or JSON lines as it runs.
#ifndef WB_LIBWB_REPORT_FORMS_H
#define WB_LIBWB_REPORT_FORMS_H

#include "libwb/report/journal.h"

#include <stdio.h>

typedef struct {
    bool correct;
    char message[512];
} wb_verdict;

typedef struct {
    size_t entries; // timers, and log lines
    size_t message_length;
} wb_report_limits;

// `verdict` is NULL if there is none.
void wb_print_report(FILE *out, wb_text journal, const wb_verdict *verdict,
                     wb_report_limits limits);

// A form that prints as things happen.
typedef struct {
    void (*log)(const char *session, const wb_entry *entry);
    void (*timer)(const char *session, const wb_entry *start, const wb_entry *stop);
    void (*verdict)(const wb_verdict *verdict);
} wb_live_form;

extern const wb_live_form wb_text_form, wb_jsonl_form;

const char *wb_level_name(unsigned level);
const char *wb_kind_name(unsigned kind);

#endif
