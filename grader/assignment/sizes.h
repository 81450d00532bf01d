// The numbers that expressions know about a dataset.
#pragma once

#include "assignment/datasets.h"

// An object with "input0.count", "answer.rows", "case.NAME" and so on. It reads every file.
cJSON *dataset_sizes(const Assignment *assignment, const Dataset *dataset, Failure *failure);

// The assignment's "work" of a `kind` ("bytes" or "flops") at these sizes, or 0 if it gives none.
double dataset_work(const Assignment *assignment, const cJSON *sizes, const char *kind);

// The values in all of the dataset's files.
double dataset_values(const cJSON *sizes);

#define OWNED_ARRAY __attribute__((cleanup(wb_array_free))) wb_array
// Reads an input in the way that its name and content suggest.
bool dataset_read_input(const char *path, wb_array *input, Failure *failure);
bool dataset_read_expected(const Assignment *assignment, const Dataset *dataset, wb_array *expected,
                           Failure *failure);
