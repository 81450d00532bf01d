// The command line of `wb grade`.
#pragma once

#include "commands/options.h"
#include "support/text.h"

typedef struct {
    const char *assignment, *submissions, *out;
    const char *file, *worksheet, *column, *sbatch;
    const char *device_word, *jobs_word, *points_word; // as typed
    const char *disposable, *bench, *slurm;            // flags
    DeviceChoice device;
    int jobs;
    double points;
    size_t tasks;         // of the Slurm array; 0 to choose
    size_t shard, shards; // 0 of 0 unless this is one of those tasks
} GradeOptions;

// Exits after the help or a usage error.
GradeOptions grade_options_parse(int argc, char **argv);

// The same command without --slurm, fit to run from any folder on another machine.
Strings grade_options_command(const GradeOptions *options, const char *assignment_folder);
