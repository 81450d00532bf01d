// The options with which `wb test` and `wb run` are asked to trace a thread.
#pragma once

#include "judge/inquiry.h"

typedef struct {
    const char *trace, *kernel, *launch, *block, *thread, *element;
} InquiryOptions;

// clang-format off
#define TRACE_OPTIONS(options)                                                                     \
    {"--trace", NULL, "show one thread's loads, stores, branches and barriers", &(options).trace}, \
    {"--thread", "X[,Y[,Z]]", "trace this thread", &(options).thread},                             \
    {"--block", "X[,Y[,Z]]", "trace a thread of this block", &(options).block},                    \
    {"--kernel", "NAME", "trace a thread of this kernel", &(options).kernel},                      \
    {"--launch", "N", "trace a thread of the Nth launch, counted from 1", &(options).launch}
// clang-format on

// Choosing a thread implies --trace. Exits with 2 on a bad value.
Inquiry inquiry_from_options(const InquiryOptions *options);
