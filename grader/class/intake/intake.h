// Who handed in what: a folder or an LMS download, sorted into students.
#pragma once

#include "class/intake/lms_names.h"
#include "class/intake/uploads.h"

#include <time.h>

typedef struct {
    Origin origin;
    char *id, *name;
    char *written_name; // as the files have it, whatever the roster makes of `name`
    char *label;        // the name and the id, for lists
    char *key;          // names the student's result and feedback page
    bool late;
    bool only_headers; // nothing else was handed in, not even a document
    Uploads handed_in;
    time_t submitted;               // Blackboard's latest attempt, or 0
    unsigned long long canvas_file; // the id of the latest upload, or 0

    // What the instructor adds (see term/term.h).
    const struct Person *person; // on the roster, or NULL
    bool is_team;                // on the roster, this is a group's name
    bool is_missing;             // only on the roster
    const char *wanted_file;     // from adjustments.csv, or NULL
} Student;

void student_free(Student *student);

typedef struct {
    Student *students; // in order of name
    size_t count;
    Uploads common; // loose headers, which any loose source may include
} Intake;

// The files are copied or unpacked under `workspace`, so those that are fingerprinted are those
// that are graded, whatever happens to the originals. The absolute paths in `not_students` are
// left out. With `headers_are_work`, a loose header is a student's, as a loose source is.
bool intake_read(const char *submissions, const char *workspace, const Strings *not_students,
                 bool headers_are_work, Intake *intake, Failure *failure);
void intake_free(Intake *intake);
#define OWNED_INTAKE __attribute__((cleanup(intake_free))) Intake

// "NAME_ID", or one of them if they are the same. The caller frees it.
char *student_label(const char *name, const char *id);

// All that the student's compile may need.
Uploads intake_files(const Intake *intake, const Student *student);
