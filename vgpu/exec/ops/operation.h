// An instruction that computes each lane on its own. The .def files list them all.
#ifndef VGPU_EXEC_OPS_OPERATION_H
#define VGPU_EXEC_OPS_OPERATION_H

#include "exec/warp.h"

enum { MOST_SOURCES = 4 };

// A table of them ends with one that has no `run`.
typedef struct {
    char name[32]; // the mnemonic with _ for each dot, less what the decoder composes
    char types[1 + MOST_SOURCES][5]; // the result's, then the sources'
    vgpu_handler *run;
} vgpu_operation;

extern const vgpu_operation vgpu_rare_operations[];

#endif
