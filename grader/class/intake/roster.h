// Who handed in what: a folder or an LMS download, sorted into students.
#pragma once

#include "class/intake/lms_names.h"
#include "class/intake/uploads.h"

typedef struct {
    Origin origin;
    char *id, *name;
    char *key; // names the student's result and feedback page
    bool late;
    Uploads handed_in;
} Student;

typedef struct {
    Student *students; // in order of name
    size_t count;
    Uploads common; // loose headers, which any loose source may include
} Roster;

// An archive is unpacked under `workspace`. The absolute paths in `not_students` are left out.
bool roster_read(const char *submissions, const char *workspace, const Strings *not_students,
                 Roster *roster, Failure *failure);
void roster_free(Roster *roster);
#define OWNED_ROSTER __attribute__((cleanup(roster_free))) Roster

// All that the student's compile may need.
Uploads roster_files(const Roster *roster, const Student *student);
