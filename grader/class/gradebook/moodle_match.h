// Which rows of a Moodle worksheet belong to which submission.
//
// A folder "NAME_NUMBER_assignsubmission_file" is a student's, with their participant id, or a
// team's, with its group id. The two kinds of number overlap, so a team is matched by name alone.
#pragma once

#include "class/gradebook/gradebook.h"
#include "class/gradebook/worksheet.h"

typedef struct {
    Grade **by_row;      // NULL for a row that no submission, or more than one, belongs to
    size_t group_column; // or NO_COLUMN
} MoodleMatch;

// Notes each score that is left without its row. The result is in the gradebook's arena.
MoodleMatch moodle_match(const Worksheet *worksheet, Gradebook *book);
