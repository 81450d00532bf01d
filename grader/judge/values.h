// An array's shape and values, as the record holds them.
#pragma once

#include "assignment/datasets.h"
#include "record/record.h"

DataShape shape_of_array(const wb_array *array, const char *name);
const char *value_text(const wb_array *array, size_t index, Arena *arena);

// Those of the inputs, the expected answer and the actual one that are small enough to read.
ValueTables values_tabulate(const Dataset *dataset, const wb_comparison *comparison, Arena *arena);
