// canvas.csv, for Canvas's gradebook import.
#pragma once

#include "class/gradebook/gradebook.h"

// Decides who gets a row, and notes those whom Canvas cannot match, or may not. `for_moodle` says
// that the instructor has a worksheet, and so has no use for such notes.
void canvas_place_grades(Gradebook *book, bool for_moodle);
GradebookPrinter print_canvas_csv;
