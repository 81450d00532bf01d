// Reads and writes arrays. The extension, in any case, picks the format (docs/files.md).
// A reader that succeeds leaves an array for wb_array_free; one that fails leaves nothing to free.
#ifndef WB_LIBWB_FILES_H
#define WB_LIBWB_FILES_H

#include "libwb/array.h"
#include "libwb/error.h"

typedef enum {
    WB_FORMAT_UNKNOWN,
    WB_FORMAT_RAW,    // .raw .dat
    WB_FORMAT_CSV,    // .csv
    WB_FORMAT_TSV,    // .tsv
    WB_FORMAT_TEXT,   // .txt .text: bytes, or numbers as in .raw
    WB_FORMAT_NETPBM, // .ppm .pgm .pbm .pnm
    WB_FORMAT_PNG,    // .png
    WB_FORMAT_NPY,    // .npy
} wb_format;

#define WB_EXTENSIONS ".raw, .dat, .csv, .tsv, .txt, .ppm, .pgm, .pbm, .pnm, .png or .npy"

wb_format wb_format_of(const char *path);

// Any format's values, as `element`. A value that does not fit it is an error.
bool wb_read(const char *path, wb_element element, wb_array *array, wb_error *error);
// Netpbm, PNG or npy, as floats of rank 3.
bool wb_read_image(const char *path, wb_array *image, wb_error *error);
// The bytes after any byte-order mark, whatever the extension, as WB_UINT8. A NUL follows them.
bool wb_read_text(const char *path, wb_array *text, wb_error *error);
// A file of one integer, with no count before it.
bool wb_read_flag(const char *path, int *flag, wb_error *error);
// The .npy that a program left at WB_ANSWER, in its own element type. The program is not
// trusted, so anything but a plain file is refused, a symbolic link too.
bool wb_read_answer(const char *path, wb_array *answer, wb_error *error);

// Replaces the file whole, or leaves it as it was. Numbers read back exactly; images are clamped
// and rounded to the nearest level. Bytes written to a .txt are written as they are.
bool wb_write(const char *path, const wb_array *array, wb_error *error);
bool wb_write_as(const char *path, wb_format format, const wb_array *array, wb_error *error);
// Why the format cannot hold the array, or NULL if it can.
const char *wb_format_objection(wb_format format, const wb_array *array);

#endif
