// nvcc's flags, from a command line or an assignment, sorted by the step that each is for.
#pragma once

#include "compile/architecture.h"
#include "compile/words.h"
#include "support/arena.h"
#include "support/failure.h"

// Start with {0}. Paths are as the user wrote them.
typedef struct {
    Words compile;                // for nvcc, as they are
    Words link;                   // for the host's linker, as they are
    Words include_folders;        // -I
    Words system_include_folders; // -isystem
    Words forced_includes;        // -include
    Words library_folders;        // -L
    Words libraries;              // -l
    Words objects;                // object files and libraries, named by their paths
    Architecture architecture;    // the newest that -arch, -code and -gencode name
    bool relocatable;             // -rdc=true
    bool device_debug;            // -G
    bool all_cuda;                // -x cu
} Flags;

// Reads the flag at words[0], which is followed by more words or NULL. Returns how many it took,
// or 0 with the reason.
int flags_read(Flags *flags, const char *const *words, Arena *arena, Failure *failure);
