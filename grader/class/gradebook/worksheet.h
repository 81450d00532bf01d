// Moodle's grading worksheet, in any language: only the cells of its Grade column are changed.
#pragma once

#include "class/gradebook/gradebook.h"
#include "class/gradebook/sheet.h"

typedef struct {
    Sheet sheet; // its text is NULL where there is no worksheet
    size_t header, identifier, grade, maximum;
} Worksheet;

bool worksheet_read(const char *path, Worksheet *worksheet, Failure *failure);
// Writes moodle.csv, and warns of scored students who have no row.
bool worksheet_fill(const Worksheet *worksheet, const Gradebook *book, Failure *failure);
void worksheet_free(Worksheet *worksheet);
