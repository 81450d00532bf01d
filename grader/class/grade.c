// `wb grade`: submissions -> roster -> a stored result for each student -> the gradebook.
#include "bench/stopwatch.h"
#include "class/grade_options.h"
#include "class/gradebook/worksheet.h"
#include "class/run/marking.h"
#include "class/run/slurm.h"
#include "commands/commands.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STUDENTS_PER_TASK = 25, MOST_TASKS = 100 };

typedef struct {
    GradeOptions options;
    Assignment assignment;
    Worksheet worksheet;
    Roster roster;
    Store store;
    Examiner examiner;
    Marking marking;
} Class;

static void class_free(Class *class) {
    marking_free(&class->marking);
    examiner_free(&class->examiner);
    roster_free(&class->roster);
    worksheet_free(&class->worksheet);
    assignment_free(&class->assignment);
    free(class->store.folder);
}

// Workers, sandboxes and the workspace all go when this process does.
static void stop(int number) {
    static const char message[] = "\nwb: stopped. The same command resumes from here.\n";
    signal(number, SIG_DFL);
    if (write(STDERR_FILENO, message, sizeof message - 1) || true)
        raise(number);
}

static bool read_roster(Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    const char *own[] = {options->out, options->worksheet, class->assignment.folder};
    OWNED_STRINGS not_students = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        OWNED char *path = own[i] ? realpath(own[i], NULL) : NULL;
        strings_add(&not_students, "%s", path ? path : "");
    }
    OWNED char *submissions = realpath(options->submissions, NULL);
    if (submissions && strcmp(submissions, not_students.items[0]) == 0)
        return fail(failure, "--out must not be the folder of submissions itself");
    return roster_read(options->submissions, class->examiner.workspace, &not_students,
                       &class->roster, failure);
}

// DIR keeps a copy, so that a later run without --worksheet leaves no stale moodle.csv.
static bool keep_worksheet(Class *class, Failure *failure) {
    OWNED char *kept = path_join(class->store.folder, ".worksheet.csv");
    if (class->options.shards)
        return true;
    if (class->options.worksheet)
        return file_copy(class->options.worksheet, kept, failure);
    return !is_file(kept) || worksheet_read(kept, &class->worksheet, failure);
}

// Everything that can be refused is, before DIR is touched.
static bool set_up(Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    Examiner *examiner = &class->examiner;
    *examiner = (Examiner){.assignment = &class->assignment, .wanted_file = options->file};
    return assignment_load(options->assignment, &class->assignment, failure) &&
           (options->slurm || examiner_choose_mode(examiner, options->disposable, failure)) &&
           (!options->worksheet ||
            worksheet_read(options->worksheet, &class->worksheet, failure)) &&
           examiner_open_workspace(examiner, failure) && read_roster(class, failure) &&
           (options->slurm || examiner_find_machine(examiner, options->device, failure)) &&
           (options->slurm || !options->bench ||
            stopwatch_available(&examiner->machine, failure)) &&
           store_open(options->out, options->shards > 0, &class->store, failure) &&
           keep_worksheet(class, failure) &&
           examiner_make_datasets(examiner, class->store.seed, failure);
}

static bool submit(const Class *class, Failure *failure) {
    size_t tasks = class->marking.pending_count / STUDENTS_PER_TASK + 1;
    tasks = class->options.tasks ? class->options.tasks : tasks < MOST_TASKS ? tasks : MOST_TASKS;
    OWNED_STRINGS command = grade_options_command(&class->options, class->assignment.folder);
    return slurm_submit(&(SlurmClass){&command, class->store.folder, class->options.sbatch, tasks},
                        failure);
}

static bool grade_pending(Class *class, Failure *failure) {
    size_t pending = class->marking.pending_count, all = class->roster.count;
    printf("%s: grading %zu of %zu students on %s", class->assignment.name, pending, all,
           class->examiner.machine.device_name);
    printf(pending < all && !class->options.shards ? " (%zu unchanged)\n" : "\n", all - pending);
    fflush(stdout);
    if (!pending && !class->options.bench)
        return true;
    return examiner_get_ready(&class->examiner, class->options.submissions, failure) &&
           marking_run(&class->marking, class->options.jobs, failure);
}

static bool has_no_own_failures(const Gradebook *book, Failure *failure) {
    size_t count = 0;
    for (size_t i = 0; i < book->count; i++)
        count += book->grades[i].retry;
    return !count ||
           fail(failure, "wb itself failed on %zu of them: run this again to retry", count);
}

static bool publish(const Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    OWNED_GRADEBOOK book = {.assignment = &class->assignment,
                            .store = &class->store,
                            .canvas_column = options->column,
                            .canvas_points = options->points,
                            .has_leaderboard = options->bench};
    if (!gradebook_collect(&book, &class->roster, class->marking.fingerprints, failure) ||
        !gradebook_write(&book, failure) ||
        (class->worksheet.sheet.text && !worksheet_fill(&class->worksheet, &book, failure)))
        return false;
    print_class_summary(stdout, &book);
    size_t stored = store_result_count(&class->store);
    if (stored > book.count)
        printf("%zu earlier students are not in %s, and so not in this gradebook.\n",
               stored - book.count, options->submissions);
    OWNED char *index = path_join(options->out, "index.html");
    printf("The gradebook is ready: open %s\n", index);
    return (!options->bench || marking_rank(&class->marking, failure)) &&
           has_no_own_failures(&book, failure);
}

static bool grade(Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    if (!set_up(class, failure))
        return false;
    class->marking = (Marking){&class->roster, &class->store, .examiner = &class->examiner};
    marking_plan(&class->marking, options->device, options->shard,
                 options->shards ? options->shards : 1);
    if (options->slurm)
        return submit(class, failure);
    signal(SIGINT, stop);
    return grade_pending(class, failure) && (options->shards || publish(class, failure));
}

int command_grade(int argc, char **argv) {
    Failure failure;
    __attribute__((cleanup(class_free))) Class class = {.options = grade_options_parse(argc, argv)};
    return grade(&class, &failure) ? 0 : report_failure(&failure);
}
