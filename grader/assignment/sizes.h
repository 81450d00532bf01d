// The numbers that expressions know about a dataset.
#pragma once

#include "assignment/datasets.h"

typedef struct {
    double count, rows, columns, channels;
} FileShape;

typedef struct {
    FileShape inputs[MAX_INPUTS];
    size_t input_count;
    bool has_answer;
    FileShape answer;
    CaseNumbers numbers; // the dataset's own
} Sizes;

// It reads every file.
bool dataset_sizes(const Assignment *assignment, const Dataset *dataset, Sizes *sizes,
                   Failure *failure);

// The value of a name such as "input0.count", "answer.rows" or "case.NAME", if there is one.
bool sizes_look_up(const Sizes *sizes, const char *name, double *value);

// The value of an assignment's work_bytes or work_flops at these sizes, or 0 if it has none.
double sizes_work(const Sizes *sizes, const char *expression);

// The values in all of the dataset's files.
double sizes_values(const Sizes *sizes);

#define OWNED_ARRAY __attribute__((cleanup(wb_array_free))) wb_array
// Reads an input in the way that its name and content suggest.
bool dataset_read_input(const char *path, wb_array *input, Failure *failure);
bool dataset_read_expected(const Assignment *assignment, const Dataset *dataset, wb_array *expected,
                           Failure *failure);
