#ifndef VGPU_EXEC_PLACE_H
#define VGPU_EXEC_PLACE_H

// A line of the program's source. `file` lives as long as the process; it is NULL when unknown.
typedef struct {
    const char *file;
    int line;
} vgpu_place;

#endif
