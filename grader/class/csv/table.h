// A spreadsheet whose columns are known by their headers.
#pragma once

#include "class/csv/sheet.h"
#include "support/arena.h"

typedef struct {
    Sheet sheet;
    const Row *header; // NULL if there is none
} Table;

// The header is the first row with a cell of one of the `key_names`, so titles may lie above it.
// It also settles the separator. Names are lower-case letters, each between spaces: " id email ".
bool table_read(const char *path, const char *key_names, Table *table, Failure *failure);
void table_free(Table *table);
#define OWNED_TABLE __attribute__((cleanup(table_free))) Table

// Whether a header is one of the names, apart from letter case, spaces and punctuation.
bool table_header_is(const char *header, const char *names);
// The first such column of a row of headers, or NO_COLUMN.
size_t table_column(const Row *row, const char *names);

// The rows below the header, without empty ones and repeats of the header. NULL starts and ends.
const Row *table_next_row(const Table *table, const Row *row);

// The cell as it was typed: trimmed, with plain line feeds, and without a spreadsheet's guard
// against formulas. "" for NO_COLUMN.
const char *table_text(const Row *row, size_t column, Arena *arena);

// A spreadsheet takes the id 00123 for a number, and saves it as 123 or 123.0. This counts the
// digits before any such decimals, and is 0 for a text that is no whole number.
size_t table_whole_number_length(const char *text);
bool table_is_same_number(const char *text, const char *other);
