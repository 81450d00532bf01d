// The files that students handed in, and which of them a compile may need.
#pragma once

#include "support/files.h"

typedef enum {
    UPLOAD_IGNORED, // documents, data and build products
    UPLOAD_OTHER,   // something that a source might include
    UPLOAD_HEADER,
    UPLOAD_SOURCE, // C or C++, which may be CUDA saved under another name
    UPLOAD_CUDA,
    UPLOAD_ARCHIVE,
    UPLOAD_NOTEBOOK,
    UPLOAD_FOLDER, // on disk, and not yet looked into
} UploadKind;

typedef struct {
    char *name; // relative, with slashes
    char *path; // where its bytes are; NULL until it is unpacked
    UploadKind kind;
    size_t size;
    size_t position;            // in its archive
    unsigned long long version; // Canvas's file id: later uploads have higher ones
    const char *problem;        // why it cannot be used, as in "is too large", or NULL
} Upload;

typedef struct {
    Upload *items;
    size_t count;
} Uploads;

UploadKind upload_kind(const char *name);
// Such as a report, which may be handed in but is no part of a program.
bool upload_is_document(const char *name);
// answers.md, also as a browser or an editor renames it: "Answers (1).md" or "answers.md.txt".
bool upload_is_answers(const char *name);
enum { LARGEST_ANSWERS = 256 << 10, MOST_ANSWER_FILES = 64 };
#define ANSWERS_TOO_LARGE "is past the limit of 256 KB for answers"
// A source or a header.
bool upload_is_code(const Upload *upload);
// An archive or a notebook, which holds sources.
bool upload_is_container(const Upload *upload);
// For one part of a path: dot files, and what operating systems and build tools leave about.
bool upload_is_clutter(const char *part, size_t length);

// Adds a copy of `upload` under `name`, and returns the copy.
Upload *uploads_add(Uploads *list, const Upload *upload, const char *name);
void uploads_free(Uploads *list);
#define OWNED_UPLOADS __attribute__((cleanup(uploads_free))) Uploads

// Adds what lies directly in a folder. A link is followed only to a file within `root`.
bool uploads_list_folder(const char *folder, const char *root, Uploads *list, Failure *failure);

// What one student's compile may need: folders are opened, superseded and useless files are left
// out, and files past the size limits get a problem.
Uploads uploads_select(const Uploads *handed_in);
// The same, and their answers to the handout's questions, which no compile or score depends on.
Uploads uploads_select_with_answers(const Uploads *handed_in);
// The same, for all that lies in one folder.
Uploads uploads_select_folder(const char *folder);
