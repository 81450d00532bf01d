// `wb grade`: submissions -> students -> a stored result for each student -> the gradebook.
#include "bench/stopwatch.h"
#include "class/grade_options.h"
#include "class/publish.h"
#include "class/run/slurm.h"
#include "class/term/term.h"
#include "commands/commands.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STUDENTS_PER_TASK = 25, MOST_TASKS = 100 };

typedef struct {
    GradeOptions options;
    Assignment assignment;
    Manifest earlier; // as the folder was before this run
    Worksheet worksheet;
    Intake intake;
    Term term;
    Store store;
    Examiner examiner;
    Marking marking;
} Class;

static void class_free(Class *class) {
    marking_free(&class->marking);
    examiner_free(&class->examiner);
    term_free(&class->term);
    intake_free(&class->intake);
    worksheet_free(&class->worksheet);
    assignment_free(&class->assignment);
    store_free(&class->store);
    manifest_free(&class->earlier);
}

// Workers, sandboxes and the workspace all go when this process does.
static void stop(int number) {
    static const char message[] = "\nwb: stopped. The same command resumes from here.\n";
    signal(number, SIG_DFL);
    if (write(STDERR_FILENO, message, sizeof message - 1) || true)
        raise(number);
}

// A folder among the submissions that holds anything is a student's, unless wb made it.
static bool check_out_is_apart(const Class *class, const char *out, const char *submissions,
                               Failure *failure) {
    if (strcmp(out, submissions) == 0)
        return fail(failure, "--out must not be the folder of submissions itself");
    OWNED char *inside = path_join(submissions, "");
    OWNED char *seed = path_join(out, "seed.json");
    OWNED_STRINGS names = {0};
    if (!text_starts_with(out, inside) || class->earlier.is_grading_folder || is_file(seed) ||
        !folder_list(out, &names, failure) || !names.count)
        return true;
    return fail(failure, "%s is one of the submissions: name a new folder for --out",
                class->options.out);
}

static bool read_submissions(Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    const char *own[] = {options->out, options->worksheet, options->roster,
                         class->assignment.folder};
    OWNED_STRINGS not_students = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        OWNED char *path = own[i] ? realpath(own[i], NULL) : NULL;
        strings_add(&not_students, "%s", path ? path : "");
    }
    OWNED char *submissions = realpath(options->submissions, NULL);
    if (submissions && !check_out_is_apart(class, not_students.items[0], submissions, failure))
        return false;
    const Names *submit = &class->assignment.submit;
    bool headers_are_work = submit->count == 1 && upload_kind(submit->items[0]) == UPLOAD_HEADER;
    return intake_read(options->submissions, class->examiner.workspace, &not_students,
                       headers_are_work, &class->intake, failure);
}

// DIR keeps a copy, so that a later run without --worksheet leaves no stale moodle.csv.
static const char KEPT_WORKSHEET[] = ".worksheet.csv";

static bool read_worksheet(Class *class, Failure *failure) {
    const char *given = class->options.worksheet;
    OWNED char *kept = path_join(class->options.out, KEPT_WORKSHEET);
    return (!given && !is_file(kept)) || worksheet_read(given ?: kept, &class->worksheet, failure);
}

static bool keep_worksheet(const Class *class, Failure *failure) {
    const char *text = class->worksheet.sheet.text;
    OWNED char *kept = path_join(class->store.folder, KEPT_WORKSHEET);
    return !class->options.worksheet || class->options.shards ||
           file_write(kept, text, strlen(text), failure);
}

static bool consult_folder(Class *class, Failure *failure) {
    GradeOptions *options = &class->options;
    OWNED_STRINGS outputs = publish_file_names(class->worksheet.sheet.text, options->bench);
    OWNED_STRINGS recalled = {0};
    if (!store_inspect(options->out, &class->assignment, &outputs, &class->earlier, failure) ||
        !grade_options_recall(options, &class->earlier.options, &recalled, failure))
        return false;
    OWNED char *list = strings_join(&recalled, " ");
    if (recalled.count)
        printf("As in the last run: %s\n", list);
    return true;
}

// Everything that can be refused is, before DIR is touched.
static bool check_everything(Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    Examiner *examiner = &class->examiner;
    if (!assignment_load(options->assignment, &class->assignment, failure) ||
        !read_worksheet(class, failure) || !consult_folder(class, failure))
        return false;
    fflush(stdout);
    *examiner = (Examiner){.assignment = &class->assignment, .wanted_file = options->file};
    if (!examiner_open_workspace(examiner, failure) || !read_submissions(class, failure) ||
        !term_read(options, &class->assignment, &class->intake, &class->term, failure))
        return false;
    if (options->slurm) // the nodes do the grading, and may not be like this machine
        return true;
    return examiner_choose_mode(examiner, options->disposable, failure) &&
           examiner_find_machine(examiner, options->device, failure) &&
           (!options->bench || (stopwatch_applies_to(&class->assignment, failure) &&
                                stopwatch_available(&examiner->machine, failure)));
}

static bool set_up(Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    if (!check_everything(class, failure))
        return false;
    LastingOptions lasting = grade_options_lasting(options);
    return store_open(options->out, &class->assignment, &lasting, options->shards > 0,
                      &class->store, failure) &&
           keep_worksheet(class, failure) &&
           term_keep_roster(&class->term, options, &class->store, failure) &&
           examiner_use_datasets(&class->examiner, 0, class->store.seed, failure);
}

static bool submit(const Class *class, Failure *failure) {
    size_t tasks = class->marking.pending.count / STUDENTS_PER_TASK + 1;
    if (tasks > MOST_TASKS)
        tasks = MOST_TASKS;
    if (class->options.tasks)
        tasks = class->options.tasks;
    OWNED_STRINGS command = grade_options_command(&class->options, class->assignment.folder);
    return slurm_submit(&(SlurmClass){&command, class->store.folder, class->options.sbatch, tasks},
                        failure);
}

static bool grade_pending(Class *class, Failure *failure) {
    size_t pending = class->marking.pending.count, all = class->intake.count;
    printf("%s: grading %zu of %zu students on %s", class->assignment.name, pending, all,
           class->examiner.machine.device_name);
    printf(pending < all && !class->options.shards ? " (%zu unchanged)\n" : "\n", all - pending);
    fflush(stdout);
    if (!pending && !class->options.bench)
        return true;
    const char *secrets[] = {class->options.submissions, class->store.folder, NULL};
    if (class->options.jobs_word)
        machine_limit_cores(&class->examiner.machine, class->options.jobs);
    return examiner_get_ready(&class->examiner, secrets, failure) &&
           marking_run(&class->marking, class->options.jobs, failure);
}

static bool finish(Class *class, Failure *failure) {
    const Worksheet *worksheet = class->worksheet.sheet.text ? &class->worksheet : NULL;
    if (!publish(&class->options, &class->marking, &class->term, worksheet, &class->store, failure))
        return false;
    size_t failed = 0;
    FOR_EACH (entry, class->marking.entries)
        failed += entry->machine_failed;
    return !failed ||
           fail(failure, "wb itself failed on %zu of them: run this again to retry", failed);
}

static bool grade(Class *class, Failure *failure) {
    const GradeOptions *options = &class->options;
    if (!set_up(class, failure))
        return false;
    class->marking = (Marking){&class->intake, &class->store, .examiner = &class->examiner};
    marking_plan(&class->marking, options->device, options->shard,
                 options->shards ? options->shards : 1);
    if (options->slurm)
        return submit(class, failure);
    signal(SIGINT, stop);
    return grade_pending(class, failure) && (options->shards || finish(class, failure));
}

int command_grade(int argc, char **argv) {
    Failure failure;
    __attribute__((cleanup(class_free))) Class class = {.options = grade_options_parse(argc, argv)};
    return grade(&class, &failure) ? 0 : report_failure(&failure);
}
