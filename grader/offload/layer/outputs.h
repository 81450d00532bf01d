// The arrays that OpenACC's open constructs name in copyout. On a GPU they would start as junk, but
// here they keep what the host put there, which may be the very values that a region writes.
#pragma once

#include <stddef.h>

// Each is for the calling thread. Constructs nest, and closing one forgets its arrays.
void wb_outputs_open(void);
void wb_outputs_add(void *array, size_t bytes);
void wb_outputs_close(void);

// For a region that is skipped: fills with junk each array that it would have written most of.
void wb_outputs_spoil(void (*region)(void *), void *argument);
