// The checks of `wb verify`. Each says in `note` what it saw, and returns whether that is right.
#pragma once

#include "judge/test.h"

#define note_that(note, ...) (fail(note, __VA_ARGS__), true)

// The plan's datasets were made from `seed`.
bool verify_same_seed(const TestPlan *plan, uint64_t seed, Failure *note);
// The datasets can be read, and neither zeros nor an input pass as their answers.
bool verify_lazy_answers(const TestPlan *plan, Failure *note);

bool verify_solution(const TestPlan *plan, const char *file, Failure *note);
// Lines that compare a solution's counts on the largest dataset with "work", each after a line
// feed. They only inform, as an author may count by convention. The caller frees them.
char *verify_work(const TestPlan *plan, const Record *record);
bool verify_skeleton(const TestPlan *plan, const char *file, Failure *note);
// `solution` may be NULL where the file is a whole program, and not changes to that one.
bool verify_other_solution(const TestPlan *plan, const char *file, const char *solution,
                           Failure *note);
bool verify_mistake(const TestPlan *plan, const char *file, const char *solution, Failure *note);
