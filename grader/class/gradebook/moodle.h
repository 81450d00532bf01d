// moodle.csv: the instructor's worksheet, with only grades and comments changed.
#pragma once

#include "class/gradebook/moodle_match.h"

// Finds each student's rows. The gradebook learns their times, extensions and participant ids.
MoodleMatch moodle_read(const Worksheet *worksheet, Gradebook *book);

// The file's text, which the caller frees. The gradebook learns which scores could not be written,
// and which of the worksheet's grades are replaced.
char *moodle_fill(const Worksheet *worksheet, MoodleMatch match, Gradebook *book);
