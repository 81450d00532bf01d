#include "libwb/files.h"
#include "libwb/program/session.h"
#include "libwb/program/views.h"

#include <strings.h>

static const char *named(const char *path) {
    if (!path)
        wb_die("wbImport was given no file name");
    return path;
}

wbImage_t wbImport_image(const char *wbFile) {
    wb_array pixels;
    wb_error error;
    if (!wb_read_image(named(wbFile), &pixels, &error))
        wb_die("%s", error.message);
    return wb_image_adopt(pixels);
}

int wbImport_flag(const char *wbFile) {
    int flag;
    wb_error error;
    if (!wb_read_flag(named(wbFile), &flag, &error))
        wb_die("%s", error.message);
    return flag;
}

// A caller that asks for no columns gets the number of all the values.
static bool try_read(wbImport_t *import, wbType_t type, wb_error *error) {
    wb_array array;
    if (!(type == wbType_ascii ? wb_read_text(import->wbFile, &array, error)
                               : wb_read(import->wbFile, wb_element_of(type), &array, error)))
        return false;
    if (import->wbRows)
        *import->wbRows = (int)(import->wbColumns ? array.rows : wb_array_count(&array));
    if (import->wbColumns)
        *import->wbColumns = (int)(array.columns * array.channels);
    import->wbValues = array.data;
    import->wbHeld = type;
    return true;
}

static void *read_or_die(wbImport_t *import, wbType_t type) {
    wb_error error;
    if (!try_read(import, type, &error))
        wb_die("%s", error.message);
    return import->wbValues;
}

static bool is_text_file(const wbImport_t *import) {
    return wb_format_of(import->wbFile) == WB_FORMAT_TEXT;
}

// The first courses kept numbers in .txt files, and later ones prose.
wbImport_t wbImport_guess(const char *wbFile, int *wbRows, int *wbColumns) {
    wbImport_t import = {named(wbFile), wbRows, wbColumns, NULL, wbType_unknown};
    wb_error unused;
    if (!is_text_file(&import))
        read_or_die(&import, wbType_float);
    else if (!try_read(&import, wbType_float, &unused))
        read_or_die(&import, wbType_ascii);
    return import;
}

void *wbImport_as(wbImport_t *wbGuess, wbType_t wbWanted) {
    bool bytes = wb_element_size(wb_element_of(wbWanted)) == 1;
    if (bytes && is_text_file(wbGuess))
        wbWanted = wbType_ascii;
    else if (wbWanted == wbType_unknown || wbWanted == wbType_ascii)
        return wbGuess->wbValues; // void * and char * only point at the memory
    if (wbWanted == wbGuess->wbHeld)
        return wbGuess->wbValues;
    free(wbGuess->wbValues);
    return read_or_die(wbGuess, wbWanted);
}

void *wbImport_values(const char *wbFile, int *wbRows, int *wbColumns, const char *wbTypeName) {
    wbImport_t import = {named(wbFile), wbRows, wbColumns, NULL, wbType_unknown};
    if (!wbTypeName || strcasecmp(wbTypeName, "Real") == 0)
        return read_or_die(&import, wbType_float);
    return read_or_die(&import,
                       strcasecmp(wbTypeName, "Text") == 0 ? wbType_ascii : wbType_integer);
}
