// Tells whether anything has changed since a result was made. Each function adds to a fingerprint.
#pragma once

#include "assignment/datasets.h"
#include "class/intake/uploads.h"

#define FINGERPRINT_START 0xcbf29ce484222325U

uint64_t fingerprint_bytes(uint64_t fingerprint, const void *bytes, size_t size);
// A text, and a file that holds just that text, add the same.
uint64_t fingerprint_text(uint64_t fingerprint, const char *text);
uint64_t fingerprint_file(uint64_t fingerprint, const char *path);
uint64_t fingerprint_uploads(uint64_t fingerprint, const Uploads *files);

// The datasets stand for their generator and seed, whatever files that generator may read.
uint64_t fingerprint_datasets(uint64_t fingerprint, const Datasets *datasets);
uint64_t fingerprint_assignment(uint64_t fingerprint, const Assignment *assignment);
// The command, and what it compiles into students' programs.
uint64_t fingerprint_wb(uint64_t fingerprint);
