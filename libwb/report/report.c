// The report: one JSON object, in the shape that libwb printed in 2014.
#include "libwb/report.h"

#include "libwb/formats/source.h"
#include "libwb/report/forms.h"
#include "libwb/report/json.h"

#include <fcntl.h>
#include <stdlib.h>

enum { LONGEST_FOREIGN_MESSAGE = 4096 };

const char *wb_level_name(unsigned level) {
    static const char *const names[] = {"Off", "Fatal", "Error", "Warn", "Info", "Debug", "Trace"};
    return level < sizeof names / sizeof *names ? names[level] : "Unknown";
}

const char *wb_kind_name(unsigned kind) {
    static const char *const names[] = {"Generic", "IO",        "GPU",     "Copy",
                                        "Driver",  "CopyAsync", "Compute", "CPUGPUOverlap"};
    return kind < sizeof names / sizeof *names ? names[kind] : "Unknown";
}

static void print_timer(wb_json *json, wb_text journal, const wb_entry *start) {
    wb_entry stop = {0};
    bool stopped = wb_journal_read(journal, start->facts.stop, &stop);
    wb_json_integer(json, "id", start->facts.id);
    wb_json_bool(json, "stopped", stopped);
    wb_json_text(json, "kind", wb_text_of(wb_kind_name(start->facts.category)));
    wb_json_integer(json, "start_time", start->facts.time);
    wb_json_integer(json, "end_time", stop.facts.time);
    wb_json_integer(json, "elapsed_time", stopped ? stop.facts.time - start->facts.time : 0);
    wb_json_integer(json, "start_line", start->facts.line);
    wb_json_integer(json, "end_line", stop.facts.line);
    wb_json_text(json, "start_function", start->function);
    wb_json_text(json, "end_function", stop.function);
    wb_json_text(json, "start_file", start->file);
    wb_json_text(json, "end_file", stop.file);
    wb_json_integer(json, "parent_id", start->facts.parent_id);
    wb_json_text(json, "message", start->message);
}

static void print_log(wb_json *json, const wb_entry *entry) {
    wb_json_text(json, "level", wb_text_of(wb_level_name(entry->facts.category)));
    wb_json_text(json, "message", entry->message);
    wb_json_text(json, "file", entry->file);
    wb_json_text(json, "function", entry->function);
    wb_json_integer(json, "line", entry->facts.line);
    wb_json_integer(json, "time", entry->facts.time);
}

// Returns how many entries were left out.
static size_t print_elements(wb_json *json, wb_text journal, wb_entry_type type,
                             wb_report_limits limits) {
    size_t count = 0;
    wb_entry entry;
    wb_json_open(json, "elements", '[');
    for (uint64_t at = sizeof(wb_journal_header); (at = wb_journal_read(journal, at, &entry));) {
        if (entry.facts.type != type || count++ >= limits.entries)
            continue;
        if (entry.message.length > limits.message_length)
            entry.message.length = limits.message_length;
        wb_json_open(json, NULL, '{');
        if (type == WB_ENTRY_LOG)
            print_log(json, &entry);
        else
            print_timer(json, journal, &entry);
        wb_json_close(json, '}');
    }
    wb_json_close(json, ']');
    return count > limits.entries ? count - limits.entries : 0;
}

// A program that was killed ends at its last entry.
static uint64_t end_time(wb_text journal, const wb_journal_header *header) {
    if (header->end_time)
        return header->end_time;
    wb_entry entry = {.facts.time = header->start_time};
    for (uint64_t at = sizeof *header; at;)
        at = wb_journal_read(journal, at, &entry);
    return entry.facts.time;
}

static void print_verdict(wb_json *json, const wb_verdict *verdict) {
    wb_json_open(json, "solution", '{');
    wb_json_bool(json, "correctq", verdict->correct);
    wb_json_text(json, "message", wb_text_of(verdict->message));
    wb_json_close(json, '}');
}

void wb_print_report(FILE *out, wb_text journal, const wb_verdict *verdict,
                     wb_report_limits limits) {
    const wb_journal_header *header = (const wb_journal_header *)journal.bytes;
    uint64_t end = end_time(journal, header), dropped = header->dropped;
    wb_json json = {.out = out};
    wb_json_open(&json, NULL, '{');
    wb_json_open(&json, "timer", '{');
    wb_json_integer(&json, "start_time", header->start_time);
    wb_json_integer(&json, "end_time", end);
    wb_json_integer(&json, "elapsed_time", end - header->start_time);
    dropped += print_elements(&json, journal, WB_ENTRY_START, limits);
    wb_json_close(&json, '}');
    wb_json_open(&json, "logger", '{');
    dropped += print_elements(&json, journal, WB_ENTRY_LOG, limits);
    wb_json_close(&json, '}');
    if (dropped)
        wb_json_integer(&json, "dropped", dropped);
    wb_json_bool(&json, "solution_exists", header->solution_exists);
    if (verdict)
        print_verdict(&json, verdict);
    wb_json_close(&json, '}');
}

static char *report_text(wb_text journal, size_t max_entries) {
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    wb_print_report(out, journal, NULL, (wb_report_limits){max_entries, LONGEST_FOREIGN_MESSAGE});
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

char *wb_journal_report(const char *path, size_t max_entries) {
    wb_error error;
    wb_source source;
    if (!wb_source_open(&source, path, O_NOFOLLOW, &error))
        return NULL;
    wb_text journal = wb_journal_contents(source.begin, source.end - source.begin);
    char *text = journal.length ? report_text(journal, max_entries) : NULL;
    wb_source_close(&source);
    return text;
}
