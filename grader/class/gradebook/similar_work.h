// What the gradebook's files and the terminal say about similar work.
#pragma once

#include "class/gradebook/gradebook.h"
#include "support/json.h"

// A section of index.html.
GradebookPrinter print_similar_work;
// A line for the terminal, if there is anything to say.
GradebookPrinter print_similar_summary;
// Adds `similar` to a student of grades.json.
void add_similar_json(cJSON *row, const Gradebook *book, const Grade *grade);
