// An origin and a trace in words, for the terminal and the page. Names are in `backquotes`.
#pragma once

#include "record/explanation.h"

typedef LIST_OF(const char *) Phrases;

// A sentence or two, and perhaps the line of source that they speak of.
typedef struct {
    const char *text;
    Phrases values; // those of the elements that it speaks of
    Place place;
    bool is_nested; // an item under the statement before
    bool is_fault;  // it is wrong in any program
} Statement;
typedef LIST_OF(Statement) Story;

// Such as "Where the wrong value at row 2, column 5 came from".
const char *story_title(const ValueOrigin *origin, Arena *arena);
// `most_values` of each array's elements are listed, unless the data is secret.
Story story_of_origin(const Explanation *explanation, size_t most_values, Arena *arena);

// Such as "thread (3, 1) of block 2 of `blur`".
const char *story_thread(const Thread *thread, Arena *arena);
// Such as "`tile[7]`".
const char *story_element(const Element *element, Arena *arena);
const char *story_array(const DeviceArray *array, Arena *arena);

typedef struct {
    const char *text; // such as "loads `a[7]` = 1.5"
    const char *note; // such as "input0.raw, row 1, column 2"; it may be empty
    bool is_fault;
} StepWords;
StepWords story_step(const Step *step, Arena *arena);
