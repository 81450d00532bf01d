// The parts of the gradebook that are left to the instructor's judgement: similar work, and the
// answers to the handout's questions.
#pragma once

#include "class/gradebook/gradebook.h"
#include "support/json.h"

// Sections of index.html.
GradebookPrinter print_similar_work, print_answers;
// A line for the terminal, if there is anything to say.
GradebookPrinter print_similar_summary;
// Adds `similar` to a student of grades.json.
void add_similar_json(cJSON *row, const Gradebook *book, const Grade *grade);
