// The command line of `wb grade`.
#pragma once

#include "class/store/manifest.h"
#include "commands/options.h"
#include "support/text.h"

typedef struct {
    const char *assignment, *submissions, *out;
    const char *file, *worksheet, *column, *sbatch;
    const char *roster, *due, *penalty, *timezone;
    const char *device_word, *jobs_word;             // as typed
    const char *disposable, *bench, *slurm, *forget; // flags
    DeviceChoice device;
    int jobs;
    double points;
    size_t tasks;         // of the Slurm array; 0 to choose
    size_t shard, shards; // 0 of 0 unless this is one of those tasks
} GradeOptions;

// Exits after the help or a usage error.
GradeOptions grade_options_parse(int argc, char **argv);

// Takes from `earlier`, which must outlive `options`, what this command line leaves out, and lists
// it in `recalled` as it would be typed.
bool grade_options_recall(GradeOptions *options, const LastingOptions *earlier, Strings *recalled,
                          Failure *failure);
LastingOptions grade_options_lasting(const GradeOptions *options);

// The same command without --slurm, fit to run from any folder on another machine.
Strings grade_options_command(const GradeOptions *options, const char *assignment_folder);
