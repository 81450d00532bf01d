// A CSV file as a spreadsheet may have saved it, with each cell's place, so that some cells can
// be replaced and every other byte kept.
#pragma once

#include "support/failure.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define NO_COLUMN SIZE_MAX

typedef struct {
    char *value;       // unquoted and trimmed
    size_t start, end; // in the sheet's text
} Cell;

typedef struct {
    Cell *cells;
    size_t count;
    int line;
} Row;

typedef struct {
    char *text;
    char separator;
    Row *rows;
    size_t count;
} Sheet;

bool sheet_read(const char *path, char separator, Sheet *sheet, Failure *failure);

// Reads the file with commas, semicolons or tabs: the first with which `find_header` finds what it
// looks for in `sheet`. If there is none, the sheet stays empty, which is no failure.
typedef bool SheetFindHeader(void *context);
bool sheet_read_by_header(const char *path, SheetFindHeader *find_header, void *context,
                          Sheet *sheet, Failure *failure);

// "" past the row's end.
const char *sheet_value(const Row *row, size_t column);
void sheet_free(Sheet *sheet);
#define OWNED_SHEET __attribute__((cleanup(sheet_free))) Sheet

// Prints the text as one cell that no spreadsheet takes for a formula, and then `end`.
void sheet_print_cell(FILE *out, const char *text, char end);
