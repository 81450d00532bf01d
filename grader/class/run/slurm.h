// Submits a class to Slurm: an array of shards, then the whole command again as the merge step.
// That step also grades whoever a killed task left.
#pragma once

#include "support/failure.h"
#include "support/text.h"

typedef struct {
    const Strings *command; // `wb grade ...`, with absolute paths
    const char *folder;     // --out
    const char *options;    // more for sbatch, as on an #SBATCH line, or NULL
    size_t tasks;
} SlurmClass;

bool slurm_submit(const SlurmClass *class, Failure *failure);
