// The folder that `wb grade` fills: its lock, what it remembers, a result and a page for each
// student, and the gradebook's files.
#pragma once

#include "class/intake/intake.h"
#include "class/store/manifest.h"
#include "class/store/result.h"

typedef struct {
    char *folder;  // absolute
    uint64_t seed; // of the first round
    Manifest manifest;
} Store;

// A file at the top of the folder.
typedef struct {
    const char *name;
    char *text; // with a terminator after its `size` bytes
    size_t size;
} StoreFile;

// Changes nothing. Fails if the folder has another assignment's results, or if wb would have to
// replace a file that it did not write: one of the `outputs`, or one of its own.
bool store_inspect(const char *folder, const Assignment *assignment, const Strings *outputs,
                   Manifest *manifest, Failure *failure);

// Makes the folder if need be, and locks it until this process and its workers end. Shards of
// one class share the lock, and wait for it. The folder then remembers the assignment and options.
bool store_open(const char *folder, const Assignment *assignment, const LastingOptions *options,
                bool as_shard, Store *store, Failure *failure);
void store_free(Store *store);

bool store_save(const Store *store, const Student *student, const StoredResult *result,
                const char *page, Failure *failure);
// False if the student has none that can be read, current or not.
bool store_load(const Store *store, const Student *student, Arena *arena, StoredResult *result);
// The caller frees it.
char *store_page_path(const Store *store, const Student *student);
bool store_has_page(const Store *store, const Student *student);
// For a page that no longer describes the student's work.
void store_remove_page(const Store *store, const Student *student);

// Writes the files in order, and notes that feedback for the first `rounds` rounds is out.
bool store_publish(Store *store, const StoreFile *files, size_t count, unsigned rounds,
                   Failure *failure);
// Notes that wb has just written this file by other means.
bool store_adopt(Store *store, const char *name, Failure *failure);
