// The last step of `wb grade`: from the students' results to the files at the top of the folder.
#pragma once

#include "class/grade_options.h"
#include "class/gradebook/worksheet.h"
#include "class/run/marking.h"
#include "class/term/term.h"

// The files that it will replace.
Strings publish_file_names(bool has_worksheet, bool has_leaderboard);

// Also prints the summary. `worksheet` may be NULL.
bool publish(const GradeOptions *options, const Marking *marking, const Term *term,
             const Worksheet *worksheet, Store *store, Failure *failure);
