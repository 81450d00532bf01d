// WB_FORMAT=jsonl: an object a line with its keys sorted, as WebGPU printed from 2016 to 2018.
#include "libwb/report/forms.h"
#include "libwb/report/json.h"

#include <inttypes.h>

typedef struct {
    char text[37];
} uuid;

// No two entries of a run share a time and a number.
static uuid uuid_of(const wb_entry *entry) {
    uint64_t time = entry->facts.time;
    uuid id;
    snprintf(id.text, sizeof id.text, "%08" PRIx32 "-%04" PRIx16 "-8%03x-8%03x-%012" PRIx32,
             (uint32_t)time, (uint16_t)(time >> 32), (unsigned)(time >> 48 & 0xFFF),
             entry->facts.type & 0xFFFu, (uint32_t)entry->facts.id);
    return id;
}

static wb_json begin_line(void) {
    wb_json json = {.out = stdout, .one_line = true};
    wb_json_open(&json, NULL, '{');
    wb_json_open(&json, "data", '{');
    return json;
}

static void end_line(wb_json *json, const uuid *id, const char *session, const char *type) {
    wb_json_close(json, '}');
    if (id) {
        wb_json_text(json, "id", wb_text_of(id->text));
        wb_json_text(json, "session_id", wb_text_of(session));
    }
    wb_json_text(json, "type", wb_text_of(type));
    wb_json_close(json, '}');
}

static void print_log(const char *session, const wb_entry *entry) {
    uuid id = uuid_of(entry);
    wb_json json = begin_line();
    wb_json_text(&json, "file", entry->file);
    wb_json_text(&json, "function", entry->function);
    wb_json_text(&json, "id", wb_text_of(id.text));
    wb_json_text(&json, "level", wb_text_of(wb_level_name(entry->facts.category)));
    wb_json_integer(&json, "line", entry->facts.line);
    wb_json_text(&json, "message", entry->message);
    wb_json_integer(&json, "mpi_rank", 0);
    wb_json_text(&json, "session_id", wb_text_of(session));
    wb_json_integer(&json, "time", entry->facts.time);
    end_line(&json, &id, session, "logger");
}

static void print_timer(const char *session, const wb_entry *start, const wb_entry *stop) {
    uuid id = uuid_of(start);
    wb_json json = begin_line();
    wb_json_integer(&json, "elapsed_time", stop->facts.time - start->facts.time);
    wb_json_text(&json, "end_file", stop->file);
    wb_json_text(&json, "end_function", stop->function);
    wb_json_integer(&json, "end_line", stop->facts.line);
    wb_json_integer(&json, "end_time", stop->facts.time);
    wb_json_text(&json, "id", wb_text_of(id.text));
    wb_json_integer(&json, "idx", start->facts.id);
    wb_json_text(&json, "kind", wb_text_of(wb_kind_name(start->facts.category)));
    wb_json_text(&json, "message", start->message);
    wb_json_integer(&json, "mpi_rank", 0);
    wb_json_integer(&json, "parent_id", start->facts.parent_id);
    wb_json_text(&json, "session_id", wb_text_of(session));
    wb_json_text(&json, "start_file", start->file);
    wb_json_text(&json, "start_function", start->function);
    wb_json_integer(&json, "start_line", start->facts.line);
    wb_json_integer(&json, "start_time", start->facts.time);
    wb_json_bool(&json, "stopped", true);
    end_line(&json, &id, session, "timer");
}

static void print_verdict(const wb_verdict *verdict) {
    wb_json json = begin_line();
    wb_json_bool(&json, "correctq", verdict->correct);
    wb_json_text(&json, "message",
                 wb_text_of(verdict->correct ? "The solution is correct" : verdict->message));
    end_line(&json, NULL, NULL, "solution");
}

const wb_live_form wb_jsonl_form = {print_log, print_timer, print_verdict};
