#include "class/grade_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char ABOUT[] =
    "Grades a class on secret data, in a sandbox. SUBMISSIONS is a Canvas, Moodle or Blackboard\n"
    "download, or a folder with a file or a folder for each student. DIR gets index.html, the\n"
    "gradebook in several formats, and a page for each student. Running it again resumes, and\n"
    "regrades only what has changed. Put your own scores, comments and extensions in\n"
    "DIR/adjustments.csv. DIR remembers the options from --file to --device.";

static _Noreturn void refuse(const char *problem) {
    fprintf(stderr, "wb: %s\n", problem);
    exit(EXIT_TROUBLE);
}

static double positive_number(const char *word, double most, const char *problem) {
    char *end;
    double number = word ? strtod(word, &end) : 0;
    if (word && (*end || !(number > 0 && number <= most)))
        refuse(problem);
    return number;
}

static void parse_shard(const char *word, GradeOptions *options) {
    char *end;
    options->shard = strtoul(word, &end, 10);
    options->shards = end > word && *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || options->shard >= options->shards || options->shards > 1000000)
        refuse("--shard takes I/N, with I from 0 to N-1");
}

static void check_together(const GradeOptions *options) {
    if (!options->out)
        refuse("name a folder for the results: wb grade ASSIGNMENT SUBMISSIONS --out DIR");
    if (!options->slurm && (options->tasks || options->sbatch))
        refuse("--tasks and --sbatch go with --slurm");
    if (options->slurm && options->shards)
        refuse("--slurm makes its own shards");
    if (options->sbatch && strchr(options->sbatch, '\n'))
        refuse("--sbatch takes one line");
}

GradeOptions grade_options_parse(int argc, char **argv) {
    GradeOptions chosen = {0};
    const char *operands[2], *points = NULL, *tasks = NULL, *shard = NULL;
    const Option options[] = {
        {"--out", "DIR", "where the results go (required)", &chosen.out},
        {"--file", "NAME", "the file to grade, where a student has several", &chosen.file},
        {"--worksheet", "CSV", "a Moodle grading worksheet, to fill in", &chosen.worksheet},
        {"--column", "TITLE", "the assignment's column in Canvas's gradebook", &chosen.column},
        {"--points", "N", "what that column is out of (required with it)", &points},
        {"--roster", "CSV", "the class list, for names and for who is missing", &chosen.roster},
        {"--due", "TIME", "the deadline, as in 2026-03-02T23:59", &chosen.due},
        {"--penalty", "N", "points off for each day late, or N% of the maximum", &chosen.penalty},
        {"--timezone", "ZONE", "the course's, for times that have an offset", &chosen.timezone},
        DEVICE_OPTION(&chosen.device_word),
        {"--forget", NULL, "drop those, but for the worksheet and the roster", &chosen.forget},
        {"--jobs", "N", "students at once (default: one for each core)", &chosen.jobs_word},
        {"--bench", NULL, "also time those who pass on a real GPU, and rank them", &chosen.bench},
        {"--slurm", NULL, "submit the class as a Slurm job array, then merge", &chosen.slurm},
        {"--tasks", "N", "the size of that array (default: 1 per 25 students)", &tasks},
        {"--sbatch", "OPTIONS", "for those jobs: --sbatch='-p short -c 8'", &chosen.sbatch},
        {"--shard", "I/N", "grade only every Nth student, as an array's task does", &shard},
        {"--disposable", NULL, "go on without Landlock, as root on a throwaway machine",
         &chosen.disposable},
        {0},
    };
    options_parse(&(Usage){.synopsis = "grade ASSIGNMENT SUBMISSIONS --out DIR",
                           .about = ABOUT,
                           .options = options,
                           .least = 2,
                           .most = 2,
                           .operands = operands},
                  argc, argv);
    chosen.assignment = operands[0];
    chosen.submissions = operands[1];
    chosen.device = option_device(chosen.device_word);
    chosen.jobs = option_jobs(chosen.jobs_word);
    chosen.points = positive_number(points, 1e6, "--points takes a number above 0");
    chosen.tasks = (size_t)positive_number(tasks, 1000, "--tasks takes a number from 1 to 1000");
    if (shard)
        parse_shard(shard, &chosen);
    check_together(&chosen);
    return chosen;
}

static void recall(const char **value, const char *earlier, const char *option, Strings *recalled) {
    if (!*value && *earlier) {
        OWNED char *word = text_shell_word(earlier);
        strings_add(recalled, "%s %s", option, word);
        *value = earlier;
    }
}

bool grade_options_recall(GradeOptions *options, const LastingOptions *earlier, Strings *recalled,
                          Failure *failure) {
    if (options->forget)
        earlier = &NO_LASTING_OPTIONS;
    bool is_new_column = options->column && strcmp(options->column, earlier->column) != 0;
    recall(&options->file, earlier->file, "--file", recalled);
    recall(&options->column, earlier->column, "--column", recalled);
    recall(&options->due, earlier->due, "--due", recalled);
    recall(&options->penalty, earlier->penalty, "--penalty", recalled);
    recall(&options->timezone, earlier->timezone, "--timezone", recalled);
    recall(&options->device_word, earlier->device, "--device", recalled);
    options->device = option_device(options->device_word);
    if (options->points == 0 && !is_new_column && earlier->points > 0) {
        options->points = earlier->points;
        strings_add(recalled, "--points %.10g", options->points);
    }
    // Canvas keeps an existing assignment's maximum, and would take 100 out of 20 as it stands.
    return !options->column || options->points > 0 ||
           fail(failure, "--column needs --points, what that assignment is out of in Canvas");
}

LastingOptions grade_options_lasting(const GradeOptions *options) {
    return (LastingOptions){.file = options->file ?: "",
                            .column = options->column ?: "",
                            .device = options->device_word ?: "",
                            .due = options->due ?: "",
                            .penalty = options->penalty ?: "",
                            .timezone = options->timezone ?: "",
                            .points = options->points};
}

static void add_path(Strings *command, const char *prefix, const char *path) {
    OWNED char *absolute = path ? realpath(path, NULL) : NULL;
    if (absolute)
        strings_add(command, "%s%s", prefix, absolute);
}

Strings grade_options_command(const GradeOptions *options, const char *assignment_folder) {
    Strings command = {0};
    add_path(&command, "", "/proc/self/exe");
    strings_add(&command, "grade");
    add_path(&command, "", assignment_folder);
    add_path(&command, "", options->submissions);
    add_path(&command, "--out=", options->out);
    add_path(&command, "--worksheet=", options->worksheet);
    const char *const values[][2] = {
        {"--file=", options->file},          {"--column=", options->column},
        {"--device=", options->device_word}, {"--jobs=", options->jobs_word},
        {"", options->disposable},           {"", options->bench}};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i][1])
            strings_add(&command, "%s%s", values[i][0], values[i][1]);
    if (options->points > 0)
        strings_add(&command, "--points=%.10g", options->points);
    return command;
}
