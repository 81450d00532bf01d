// Judges an answer against a dataset's expected file.
#pragma once

#include "judge/execute.h"

// Fills in `result`, with pictures if they are wanted. Fails if the dataset cannot be read.
bool answer_judge(const Assignment *assignment, const Dataset *dataset, const Execution *run,
                  bool with_pictures, AnswerResult *result, Arena *arena, Failure *failure);
