// The folder that `wb grade` fills: its lock, its seed, and a result and page for each student.
#pragma once

#include "class/intake/roster.h"
#include "record/record.h"
#include "support/json.h"

#include <stdint.h>

typedef struct {
    char *folder; // absolute
    uint64_t seed;
} Store;

// Makes the folder if need be, and locks it until this process and its workers end. Shards of
// one class share the lock, and wait for it.
bool store_open(const char *folder, bool as_shard, Store *store, Failure *failure);

// Keeps the student's page, and as much of the record as the gradebook needs.
bool store_save(const Store *store, const Student *student, const Record *record,
                uint64_t fingerprint, Failure *failure);
// The student's result if it was made with this fingerprint, else NULL.
cJSON *store_load(const Store *store, const Student *student, uint64_t fingerprint);

size_t store_result_count(const Store *store);
