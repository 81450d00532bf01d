#include "verify/verify.h"
#include "assignment/built_in.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "present/console.h"
#include "support/files.h"
#include "support/janitor.h"
#include "support/layout.h"
#include "support/parallel.h"

#include <stdlib.h>
#include <string.h>

// The steps, in order. One more follows for each other solution, and then for each mistake.
enum { SOLUTION, SKELETON, GENERATOR, DATASETS, FIRST_PROGRAM };
static const char *const STEP_NAMES[] = {"solution", "skeleton", "generator", "datasets"};

typedef struct {
    bool absent, right;
    Failure note;
} StepResult;

typedef struct {
    TestPlan plan;
    Machine virtual_gpu; // only solutions run on a real one: a mistake may do anything there
    uint64_t seed;
    const char *solution;
    Strings programs; // the other solutions, and then the mistakes
    size_t other_solution_count;
    StepResult *outcomes;
    int faults;
} Verification;

static void run_step(size_t step, void *context) {
    Verification *verification = context;
    StepResult *outcome = &verification->outcomes[step];
    TestPlan plan = verification->plan;
    const char *program =
        step >= FIRST_PROGRAM ? verification->programs.items[step - FIRST_PROGRAM] : NULL;
    const bool is_other_solution =
        program && step - FIRST_PROGRAM < verification->other_solution_count;
    if (step != SOLUTION && !is_other_solution)
        plan.machine = &verification->virtual_gpu;
    if (step == SOLUTION && verification->solution)
        outcome->right = verify_solution(&plan, verification->solution, &outcome->note);
    else if (step == SKELETON && plan.assignment->skeleton)
        outcome->right = verify_skeleton(&plan, plan.assignment->skeleton, &outcome->note);
    else if (step == GENERATOR && plan.assignment->generator)
        outcome->right = verify_same_seed(&plan, verification->seed, &outcome->note);
    else if (step == DATASETS && plan.assignment->wants_answer)
        outcome->right = verify_lazy_answers(&plan, &outcome->note);
    else if (is_other_solution)
        outcome->right =
            verify_other_solution(&plan, program, verification->solution, &outcome->note);
    else if (program)
        outcome->right = verify_mistake(&plan, program, verification->solution, &outcome->note);
    else
        outcome->absent = true;
}

static bool print_step(size_t step, void *context) {
    Verification *verification = context;
    const StepResult *outcome = &verification->outcomes[step];
    const char *name = step < FIRST_PROGRAM
                           ? STEP_NAMES[step]
                           : path_name(verification->programs.items[step - FIRST_PROGRAM]);
    const char *note =
        outcome->absent ? "there is none, so this was not checked" : outcome->note.message;
    if (outcome->absent && (step == GENERATOR || step == DATASETS))
        return true;
    verification->faults += !outcome->absent && !outcome->right;
    int first_line = (int)strcspn(note, "\n");
    console_progress_clear();
    if (outcome->absent)
        console_print(stdout, STYLE_YELLOW, "  absent ");
    else if (outcome->right)
        console_print(stdout, STYLE_GREEN, "  ok     ");
    else
        console_print(stdout, STYLE_RED, "  FAILED ");
    printf("%s: %.*s\n", name, first_line, note);
    console_paragraph(stdout, 9, STYLE_PLAIN, note + first_line + (note[first_line] != '\0'));
    console_progress("  checking...");
    return true;
}

static int run_steps(Verification *verification, int jobs) {
    size_t count = FIRST_PROGRAM + verification->programs.count;
    OWNED StepResult *outcomes = verification->outcomes =
        allocated(calloc(count, sizeof *outcomes));
    const char *name = verification->plan.assignment->name;
    console_print(stdout, STYLE_BOLD, "%s", name);
    putchar('\n');
    console_progress("  checking...");
    parallel_run(&(ParallelLoop){count, jobs, run_step, print_step, verification});
    console_progress_clear();
    if (verification->faults)
        printf("%s has %d fault%s\n", name, verification->faults,
               text_plural(verification->faults));
    else
        printf("No fault was found in %s%s\n", name,
               verification->solution ? ""
                                      : ", but no solution was tried: name one with --solution");
    return verification->faults ? EXIT_FELL_SHORT : 0;
}

// The folder that an option names, or else the assignment's own, or else NULL. For wb's own
// assignments a build tree has them at `reference`; none are installed.
static char *find_folder(const Assignment *assignment, const char *given, const char *own,
                         const char *reference) {
    if (given || own)
        return text_copy(given ?: own);
    OWNED char *path = layout_path(reference);
    return is_folder(path) && assignment_is_built_in(assignment) ? text_copy(path) : NULL;
}

static bool list_programs(const char *folder, const char *extension, Strings *programs,
                          Failure *failure) {
    OWNED char *pattern = text_format("\\.(%s|edit)$", extension);
    OWNED_STRINGS names = {0};
    if (folder && !folder_list(folder, &names, failure))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (text_matches(names.items[i], pattern))
            strings_add(programs, "%s/%s", folder, names.items[i]);
    return true;
}

typedef struct {
    const char *assignment, *solution, *solutions, *mistakes, *seed, *device, *jobs;
} Request;

static int verify(const Request *request, const Assignment *assignment, const Machine *machine) {
    const char *extension = TOOLCHAINS[assignment->toolchain].extension;
    OWNED char *our_solution = built_in_solution(assignment);
    OWNED char *our_solutions = text_format("reference/solutions/%s", assignment->name);
    OWNED char *our_mistakes = text_format("reference/mistakes/%s", assignment->name);
    const char *solution = request->solution ?: assignment->solution ?: our_solution;
    OWNED char *solutions =
        find_folder(assignment, request->solutions, assignment->solutions, our_solutions);
    OWNED char *mistakes =
        find_folder(assignment, request->mistakes, assignment->mistakes, our_mistakes);
    OWNED_DATASETS datasets = {0};
    Verification verification = {
        .plan = {.assignment = assignment, .datasets = &datasets, .machine = machine},
        .virtual_gpu = *machine,
        .seed = option_seed(request->seed),
        .solution = solution,
    };
    verification.virtual_gpu.on_gpu = false;
    Failure failure;
    TEMPORARY char *folder = folder_make_temporary(&failure);
    bool ready = folder && list_programs(solutions, extension, &verification.programs, &failure);
    verification.other_solution_count = verification.programs.count;
    ready = ready && list_programs(mistakes, extension, &verification.programs, &failure) &&
            datasets_generate(assignment, verification.seed, false, folder, &failure) &&
            datasets_open(assignment, folder, &datasets, &failure);
    int status =
        ready ? run_steps(&verification, option_jobs(request->jobs)) : report_failure(&failure);
    strings_free(&verification.programs);
    return status;
}

int command_verify(int argc, char **argv) {
    Request request = {0};
    options_parse(
        &(Usage){
            .synopsis = "verify ASSIGNMENT",
            .about = "Checks an assignment: its solutions pass, its skeleton compiles and fails, "
                     "each of its\n"
                     "mistakes is caught, and neither zeros nor an unchanged input pass.",
            .options =
                (const Option[]){
                    {"--solution", "FILE",
                     "a solution that is kept outside the assignment's folder", &request.solution},
                    {"--solutions", "DIR", "likewise, a folder of other right solutions",
                     &request.solutions},
                    {"--mistakes", "DIR", "likewise, a folder of mistakes", &request.mistakes},
                    SEED_OPTION(&request.seed),
                    DEVICE_OPTION(&request.device),
                    {"--jobs", "N", "programs to try at once (default: one for each core)",
                     &request.jobs},
                    {0}},
            .least = 1,
            .most = 1,
            .operands = &request.assignment},
        argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT assignment;
    Machine machine;
    if (!assignment_load(request.assignment, &assignment, &failure) || !janitor_start(&failure) ||
        !machine_find_for((DeviceNeeds){option_device(request.device),
                                        assignment.flags.architecture, assignment.gpus,
                                        assignment.toolchain},
                          &machine, &failure))
        return report_failure(&failure);
    if (request.jobs)
        machine_limit_cores(&machine, option_jobs(request.jobs));
    return verify(&request, &assignment, &machine);
}
