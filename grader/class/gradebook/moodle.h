// moodle.csv: the instructor's worksheet, with only the cells of its Grade column changed.
#pragma once

#include "class/gradebook/gradebook.h"
#include "class/gradebook/worksheet.h"

// The file's text, which the caller frees. The gradebook learns who was late, which scores could
// not be written, and which of the worksheet's grades are replaced.
char *moodle_fill(const Worksheet *worksheet, Gradebook *book);
