// An assignment's folder, as its assignment.json describes it (docs/authoring.md).
#pragma once

#include "compile/flags.h"
#include "libwb/compare.h"
#include "offload/toolchains.h"
#include "support/arena.h"
#include "support/failure.h"
#include "support/text.h"

enum { MAX_INPUTS = 16, LARGEST_HANDOUT = 4 << 20 };

typedef LIST_OF(const char *) Names;

// The kernels that a check is held against.
typedef enum { KERNELS_SUM, KERNELS_EACH, KERNELS_ANY, KERNEL_CHOICE_COUNT } KernelChoice;

typedef struct {
    const char *what;
    // Expressions (assignment/expression.h). All but the measure may be NULL.
    const char *measure, *at_least, *at_most, *when;
    KernelChoice kernels;
    bool all_launches; // and not only those that the answer depends on
} RuleCheck;

typedef struct {
    const char *name, *hint;
    double points;
    bool required;
    bool even_if_wrong; // it is judged, and earns its points, on wrong answers too
    LIST_OF(RuleCheck) checks;
} Rule;

// A file of the instructor's, which takes the place of any student's copy.
typedef struct {
    const char *name; // as "provided" has it
    const char *path; // absolute
    bool is_harness;  // a source with main(), which the skeleton does not include
} ProvidedFile;

typedef struct {
    Arena arena;             // holds all that follows
    const char *description; // assignment.json without white space, for telling versions apart
    const char *folder;      // absolute
    const char *name, *title;
    Names aliases;
    double order;     // in `wb list`
    const char *part; // of the course, or ""

    // Absolute paths, or NULL for a part that it does not have.
    const char *generator, *datasets, *skeleton, *handout, *solution, *solutions, *mistakes;

    // See assignment/project.h.
    Names submit; // none where a student hands in one whole program
    LIST_OF(ProvidedFile) provided;
    bool provides_main;
    Flags flags;
    Toolchain toolchain;

    LIST_OF(Names) inputs; // the names that each input may have
    Names expected;        // likewise; none where no answer is wanted
    bool wants_answer;
    const char *type; // "" where no answer is wanted
    wb_answer_type answer_type;
    wb_tolerance tolerance;
    Names arguments;
    double time_limit;   // seconds
    size_t memory_limit; // bytes
    int gpus;

    double answer_points, finding_points;
    LIST_OF(Rule) rules;
    bool counts_libraries; // the rules see the launches of Thrust, CUB and cuBLAS
    double max_score;
    const char *work_bytes, *work_flops; // expressions over a dataset's sizes, or NULL
} Assignment;

// `name` is a name, an alias or a folder's path. A mistyped one gets a suggestion. Free the
// assignment even after a failure.
bool assignment_load(const char *name, Assignment *assignment, Failure *failure);
// The folders of the assignments that go by a name: those of $WB_PATH, and then wb's own. Of two
// with one name, only the first.
bool assignment_list(Strings *folders, Failure *failure);
bool assignment_is_listed(const Assignment *assignment);
// What is never handed out: its solutions, mistakes and ready datasets, with links resolved.
Strings assignment_secrets(const Assignment *assignment);
// Whether the path is one of those, or lies under one.
bool assignment_is_secret(const Assignment *assignment, const char *path);
// A part keeps its place in a copy of the assignment's folder. One from elsewhere goes to the top.
char *assignment_place_in_copy(const Assignment *assignment, const char *path);
void assignment_free(Assignment *assignment);
#define OWNED_ASSIGNMENT __attribute__((cleanup(assignment_free))) Assignment
