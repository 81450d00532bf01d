// Moodle's grading worksheet, in any language, and which of its columns is which.
#pragma once

#include "class/csv/sheet.h"

typedef struct {
    Sheet sheet;   // its text is NULL where there is no worksheet
    size_t header; // a row
    size_t identifier, grade;
    size_t name, status, group, maximum, changeable, submitted, comment; // each may be NO_COLUMN
    // The headers are not English. Columns are then known by their place, and some not at all.
    bool is_translated;
} Worksheet;

bool worksheet_read(const char *path, Worksheet *worksheet, Failure *failure);
void worksheet_free(Worksheet *worksheet);

// The digits of "Participant 123".
const char *participant_id(const char *identifier);
// The same of a row, or "" in one that is nobody's.
const char *worksheet_participant(const Worksheet *worksheet, const Row *row);
// "Jane Doe (Participant 123)". The caller frees it.
char *worksheet_describe_row(const Worksheet *worksheet, const Row *row);
// NAN unless the cell is digits with, at most, a point or comma and the decimals.
double worksheet_number(const char *cell);
