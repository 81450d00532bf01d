// The GPU architectures that nvcc's flags name.
#pragma once

#include <stdbool.h>

// Compute capability 9.0a is {90, "a"}.
typedef struct {
    int number; // 0 where no flag names one
    char suffix[2];
    int oldest; // of all that the flags name, of which `number` is the newest
} Architecture;

// Takes the value of -arch, -code or -gencode, such as "arch=compute_80,code=[sm_80,sm_86]", and
// keeps the newest architecture, as a driver does among those of a program. "native" and "all" name
// none. False if the value makes no sense.
bool architecture_read(const char *value, Architecture *newest);

// For `number`, with the suffix if it is the named one: "90a". The caller frees it.
char *architecture_name(int number, Architecture named);
