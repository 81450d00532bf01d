// The program's own arrays from malloc and new, so that a copy past the end of one can be found.
//
// Stream labs often copy whole segments past the end of an array, and get away with it on a card.
// So the earliest arrays, which is where programs keep their data, get slack for that to land in.
#ifndef VGPU_CLIENT_HOST_ARRAYS_H
#define VGPU_CLIENT_HOST_ARRAYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VGPU_HOST_SLACK = 64 * 1024 };

typedef struct {
    uintptr_t start;
    size_t size;      // as asked for
    size_t room;      // with its slack
    uintptr_t caller; // where malloc returned to
} vgpu_host_array;

// Set while this thread allocates for the virtual GPU, and not for the program.
extern _Thread_local bool vgpu_in_runtime;

// Finds the array that the address is in, or in the slack of.
bool vgpu_find_host_array(uintptr_t address, vgpu_host_array *found);

// Around a fork.
void vgpu_lock_host_arrays(void);
void vgpu_unlock_host_arrays(void);

#endif
