// What a user wants explained, and the question that asks it of the virtual GPU.
#pragma once

#include "record/explanation.h"
#include "support/json.h"

typedef struct {
    const char *kernel; // NULL for whichever it is
    int launch;         // counted from 1, among that kernel's launches or else among all
    int block[3], thread[3];
} ThreadChoice;

typedef struct {
    bool is_secret; // the data's values must not be given away
    bool trace;
    bool has_thread; // if not, the trace follows the thread that wrote the value
    ThreadChoice thread;
    // A value of the answer, in place of the first wrong one: an index, or a row, a column and
    // perhaps a channel.
    int element_axes;
    int element[3];
} Inquiry;

// The question, but for the value to seek. Without one, a trace follows the first thread of all.
cJSON *inquiry_question(const Inquiry *inquiry, bool seeks_value);
// Asks that this thread's block be kept in detail, however long the run.
void inquiry_add_writer(cJSON *question, const Thread *writer);

// Says why a run with these checks has no such thread as the inquiry chose.
const char *inquiry_missing_thread(const Inquiry *inquiry, const Checks *checks, Arena *arena);
