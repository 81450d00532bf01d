// The numbers that expressions know about a dataset.
#pragma once

#include "assignment/datasets.h"

// An object with "input0.count", "answer.rows", "case.NAME" and so on. It reads every file.
cJSON *dataset_sizes(const Assignment *assignment, const Dataset *dataset, Failure *failure);

// The assignment's "work" of a `kind` ("bytes" or "flops") at these sizes, or 0 if it gives none.
double dataset_work(const Assignment *assignment, const cJSON *sizes, const char *kind);
