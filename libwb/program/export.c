#include "libwb/files.h"
#include "libwb/program/session.h"
#include "libwb/program/views.h"

static wb_format format_of(wbExportKind_t kind, const char *path) {
    switch (kind) {
    case wbExportKind_raw:
        return WB_FORMAT_RAW;
    case wbExportKind_csv:
        return WB_FORMAT_CSV;
    case wbExportKind_tsv:
        return WB_FORMAT_TSV;
    case wbExportKind_ppm:
        return WB_FORMAT_NETPBM;
    case wbExportKind_text:
        return WB_FORMAT_TEXT;
    default:
        return wb_format_of(path);
    }
}

static void write_or_die(const char *path, wbExportKind_t kind, const wb_array *array) {
    if (!path)
        wb_die("wbExport was given no file name; if it is the output file, add -o FILE");
    wb_error error;
    if (!wb_write_as(path, format_of(kind, path), array, &error))
        wb_die("%s", error.message);
}

void wbExport_image(const char *wbFile, wbImage_t wbPicture) {
    wb_array pixels = wb_view_image("wbExport", wbPicture);
    write_or_die(wbFile, wbExportKind_unknown, &pixels);
}

void wbExport_array(const char *wbFile, wbExportKind_t wbKind, wbArray_t wbContents) {
    wb_array array = wb_view_array("wbExport", wbContents);
    write_or_die(wbFile, wbKind, &array);
}

void wbExport_text(const char *wbFile, const void *wbText, int wbLength) {
    wbExport(wbFile, wbExportKind_text, wbText, wbLength, 1, wbType_ascii);
}
