// The handout's questions, and answers.md, in which a student answers them.
#pragma once

#include "assignment/assignment.h"

#define ANSWERS_FILE "answers.md"

// The items of the numbered list under the handout's heading "Questions", as Markdown.
Names questions_read(const Assignment *assignment, Arena *arena);

// The file that a student starts from. The caller frees it.
char *questions_answer_form(const Assignment *assignment, const Names *questions);

// Splits a student's file. Gives a text for each question, "" where it has no answer, and before
// them, at index 0, whatever else the student wrote.
Names answers_parse(const char *text, const Names *questions, Arena *arena);
