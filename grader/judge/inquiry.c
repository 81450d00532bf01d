#include "judge/inquiry.h"

#include "support/text.h"

enum { MOST_SHAPES_LISTED = 8 };

static void add_thread(cJSON *question, const char *key, const ThreadChoice *choice) {
    cJSON *json = json_set_object(question, key);
    json_set_string(json, "kernel", choice->kernel);
    json_set_number(json, "launch", choice->launch ?: 1);
    json_set(json, "block", cJSON_CreateIntArray(choice->block, 3));
    json_set(json, "thread", cJSON_CreateIntArray(choice->thread, 3));
}

cJSON *inquiry_question(const Inquiry *inquiry, bool seeks_value) {
    cJSON *question = allocated(cJSON_CreateObject());
    json_set_flag(question, "trace", inquiry->trace);
    if (inquiry->has_thread || !seeks_value)
        add_thread(question, "chosen", &inquiry->thread);
    return question;
}

void inquiry_add_writer(cJSON *question, const Thread *writer) {
    ThreadChoice choice = {.kernel = writer->launch.kernel,
                           .launch = writer->launch.number,
                           .block = {writer->block[0], writer->block[1], writer->block[2]}};
    add_thread(question, "writer", &choice);
}

const char *inquiry_missing_thread(const Inquiry *inquiry, const Checks *checks, Arena *arena) {
    OWNED_STRINGS launches = {0};
    FOR_EACH (kernel, checks->kernels) {
        FOR_EACH (shape, kernel->shapes) {
            if (kernel->is_library_call || launches.count == MOST_SHAPES_LISTED)
                continue;
            strings_add(&launches, "`%s` with %d x %d x %d blocks of %d x %d x %d threads (%.0f)",
                        kernel->name, shape->grid[0], shape->grid[1], shape->grid[2],
                        shape->block[0], shape->block[1], shape->block[2], shape->launches);
        }
    }
    if (launches.count == 0)
        return "There is no thread to trace, as no kernel ran.";
    OWNED char *list = strings_join(&launches, "; ");
    return arena_text(arena, "%s The launches, and how many of each: %s.",
                      inquiry->has_thread
                          ? "The chosen thread never ran. Blocks and threads count from 0."
                          : "No thread wrote that value. Choose one with --block and --thread.",
                      list);
}
