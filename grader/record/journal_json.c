#include "record/journal_json.h"

#include "support/json_reader.h"
#include "support/text.h"

typedef struct {
    const char *file, *function, *line, *time;
} CallKeys;

static const CallKeys START = {"start_file", "start_function", "start_line", "start_time"};
static const CallKeys END = {"end_file", "end_function", "end_line", "end_time"};
static const CallKeys LOGGED = {"file", "function", "line", "time"};

static JournalCall read_call(JsonReader *reader, const cJSON *json, const CallKeys *keys) {
    return (JournalCall){.file = json_read_text(reader, json, keys->file),
                         .function = json_read_text(reader, json, keys->function),
                         .line = json_read_integer(reader, json, keys->line),
                         .time = json_read_amount(reader, json, keys->time)};
}

static Timer read_timer(JsonReader *reader, const cJSON *json) {
    return (Timer){.id = json_read_integer(reader, json, "id"),
                   .parent_id = json_read_integer(reader, json, "parent_id"),
                   .kind = json_read_text(reader, json, "kind"),
                   .message = json_read_text(reader, json, "message"),
                   .stopped = json_read_flag(reader, json, "stopped"),
                   .start = read_call(reader, json, &START),
                   .end = read_call(reader, json, &END),
                   .elapsed = json_read_amount(reader, json, "elapsed_time")};
}

static LogLine read_log_line(JsonReader *reader, const cJSON *json) {
    return (LogLine){.level = json_read_text(reader, json, "level"),
                     .message = json_read_text(reader, json, "message"),
                     .call = read_call(reader, json, &LOGGED)};
}

Journal journal_from_json(const cJSON *report, Arena *arena) {
    Failure failure;
    JsonReader reader = {.arena = arena, .failure = &failure};
    const cJSON *timer = json_get(report, "timer"), *logger = json_get(report, "logger"), *item;
    Journal journal = {.exists = true,
                       .start_time = json_read_amount(&reader, timer, "start_time"),
                       .end_time = json_read_amount(&reader, timer, "end_time"),
                       .elapsed = json_read_amount(&reader, timer, "elapsed_time")};
    cJSON_ArrayForEach (item, json_read_list(&reader, timer, "elements"))
        *LIST_ADD(arena, journal.timers) = read_timer(&reader, item);
    cJSON_ArrayForEach (item, json_read_list(&reader, logger, "elements"))
        *LIST_ADD(arena, journal.log) = read_log_line(&reader, item);
    if (json_get(report, "dropped"))
        journal.dropped = json_read_amount(&reader, report, "dropped");
    return reader.failed ? (Journal){0} : journal;
}

// cJSON would print a large count of nanoseconds with an exponent.
static void write_time(cJSON *json, const char *key, double nanoseconds) {
    OWNED char *digits = text_format("%.0f", nanoseconds);
    json_set(json, key, cJSON_CreateRaw(digits));
}

static void write_call(const JournalCall *call, const CallKeys *keys, cJSON *json) {
    json_set_string(json, keys->file, call->file);
    json_set_string(json, keys->function, call->function);
    json_set_number(json, keys->line, call->line);
    write_time(json, keys->time, call->time);
}

static void write_timer(const Timer *timer, cJSON *json) {
    json_set_number(json, "id", timer->id);
    json_set_flag(json, "stopped", timer->stopped);
    json_set_string(json, "kind", timer->kind);
    write_call(&timer->start, &START, json);
    write_call(&timer->end, &END, json);
    write_time(json, "elapsed_time", timer->elapsed);
    json_set_number(json, "parent_id", timer->parent_id);
    json_set_string(json, "message", timer->message);
}

cJSON *journal_to_json(const Journal *journal) {
    cJSON *report = allocated(cJSON_CreateObject());
    cJSON *timer_part = json_set_object(report, "timer");
    write_time(timer_part, "start_time", journal->start_time);
    write_time(timer_part, "end_time", journal->end_time);
    write_time(timer_part, "elapsed_time", journal->elapsed);
    cJSON *timers = json_set_list(timer_part, "elements");
    FOR_EACH (timer, journal->timers)
        write_timer(timer, json_append_object(timers));
    cJSON *log = json_set_list(json_set_object(report, "logger"), "elements");
    FOR_EACH (line, journal->log) {
        cJSON *item = json_append_object(log);
        json_set_string(item, "level", line->level);
        json_set_string(item, "message", line->message);
        write_call(&line->call, &LOGGED, item);
    }
    if (journal->dropped > 0)
        json_set_number(report, "dropped", journal->dropped);
    return report;
}
