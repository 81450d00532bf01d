// grading.json: what a grading folder remembers from one run to the next.
#pragma once

#include "assignment/assignment.h"
#include "support/arena.h"

#include <stdint.h>

// The options that hold until they are given again. Each text is "" where it was never given.
typedef struct {
    const char *file, *column, *device, *due, *penalty, *timezone;
    double points; // or 0
} LastingOptions;

extern const LastingOptions NO_LASTING_OPTIONS;

// One version of a file that wb wrote at the top of the folder.
typedef struct {
    const char *name;
    uint64_t fingerprint;
} WrittenFile;

typedef LIST_OF(WrittenFile) WrittenFiles;

typedef struct {
    Arena arena;
    bool is_grading_folder; // false for a new folder, or one that holds only other things
    const char *assignment, *title;
    const char *assignment_folder; // "" for one that came with wb
    LastingOptions options;
    unsigned rounds_published; // the rounds of data that feedback has gone out for (see seeds.h)
    WrittenFiles written;
    uint64_t feedback; // the fingerprint of feedback.zip, together with the pages in it
} Manifest;

// A folder of format 1 has no grading.json, and the same facts are taken from its other files.
bool manifest_read(const char *folder, Manifest *manifest, Failure *failure);
bool manifest_write(const char *folder, const Manifest *manifest, Failure *failure);
void manifest_free(Manifest *manifest);

// Fails if the folder has another assignment's results. An edited or moved one is still the same.
bool manifest_check_assignment(const Manifest *manifest, const char *folder,
                               const Assignment *assignment, Failure *failure);
void manifest_set_assignment(Manifest *manifest, const Assignment *assignment);

// Whether the file is, to the byte, what wb wrote.
bool manifest_has_written(const Manifest *manifest, const char *folder, const char *name);
// Notes a new version. The one now in the folder stays noted too, in case the write never happens.
void manifest_note_written(Manifest *manifest, const char *folder, const char *name,
                           uint64_t fingerprint);
