// Reads lines of numbers into an array. Raw, csv and tsv files differ only in what they expect of
// those lines.
#ifndef WB_LIBWB_FORMATS_ROWS_H
#define WB_LIBWB_FORMATS_ROWS_H

#include "libwb/formats/source.h"

typedef struct {
    wb_source *source;
    const char *begin; // of the values
    const char *at;    // the next byte to read
    const char *row;   // where the last row began
    char separator;    // ' ' for any run of blanks

    wb_array *array;
    size_t capacity; // values past it are counted, not kept
    size_t count;

    enum { WB_COMMAS_UNSEEN, WB_COMMAS_GROUP, WB_COMMAS_UNCLEAR, WB_COMMAS_DECIMAL } commas;
    const char *first_comma;
} wb_rows;

// Allocates room for `limit` values, or for as many as could follow `at` if that is fewer.
bool wb_rows_open(wb_rows *rows, wb_source *source, const char *at, char separator, size_t limit,
                  wb_array *array);
// Reads the next line that has values. `width` is their number, and 0 at the end of the file.
bool wb_rows_next(wb_rows *rows, size_t *width);
// Reads plain numbers while they last, without regard to lines: the quick way through a vector.
void wb_rows_skim(wb_rows *rows);
// Reads all the lines, which must be equally wide, and gives the array their shape.
bool wb_rows_read_matrix(wb_rows *rows);
// Fails if the file never showed what the commas in its numbers mean.
bool wb_rows_finish(const wb_rows *rows);

#endif
