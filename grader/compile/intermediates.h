// What nvcc's intermediate files say about a compile: facts, where its messages are only wording.
#pragma once

#include <stdbool.h>

typedef struct {
    bool preprocessed; // every header was found, and there was no #error
    bool parsed;       // the host's pass, which reads device code too, found no error
    // "OpenCL", "OpenACC" and so on, for a program that uses it and either failed to compile or
    // has no CUDA kernel. Otherwise NULL.
    const char *other_model;
} Intermediates;

// `folder` is nvcc's --keep-dir.
Intermediates intermediates_read(const char *folder, bool compiled);
