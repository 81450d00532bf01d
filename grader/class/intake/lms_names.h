// Whose a file is, from the name that an LMS or the instructor gave it.
#pragma once

#include <stdbool.h>

typedef enum {
    FROM_FILE,
    FROM_FOLDER,
    FROM_CANVAS,
    FROM_CANVAS_ANONYMOUS,
    FROM_MOODLE,
    FROM_BLACKBOARD
} Origin;

// False where the instructor named the file or folder.
bool origin_is_lms(Origin origin);
bool origin_is_canvas(Origin origin);

typedef struct {
    Origin origin;
    char *id, *name; // from Blackboard, both still start with the assignment's title
    bool late;
    char *file;                 // the student's own name for it; "" for their whole folder
    unsigned long long version; // Canvas's file id, or the time of Blackboard's attempt
} LmsName;

// `path` is relative to the class's folder or archive.
LmsName lms_name_parse(const char *path, bool is_folder, bool may_be_canvas);
void lms_name_free(LmsName *name);
#define OWNED_LMS_NAME __attribute__((cleanup(lms_name_free))) LmsName

// "mp1-2.cu" -> "mp1.cu": Canvas numbers a name that the student has uploaded before.
char *lms_name_without_suffix(const char *file);
