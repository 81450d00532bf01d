// One student's files, copied under their own names into a folder that holds nothing else.
#pragma once

#include "assignment/assignment.h"
#include "class/intake/uploads.h"

typedef struct {
    const Assignment *assignment; // whose cells are taken from a notebook
    char *folder;
    Uploads files;    // with their paths in `folder`; archives and notebooks are opened
    Strings left_out; // "NAME is too large", for each file that could not be used
} Stage;

// Fills a new folder. It fails only for reasons of our own, such as a full disk.
bool stage_make(const Uploads *files, const Assignment *assignment, const char *folder,
                Stage *stage, Failure *failure);
// Notes a file that could not be used.
void stage_leave_out(Stage *stage, const char *name, const char *problem);
void stage_free(Stage *stage);
#define OWNED_STAGE __attribute__((cleanup(stage_free))) Stage
