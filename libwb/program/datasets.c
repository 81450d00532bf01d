#include "libwb/files.h"
#include "libwb/program/session.h"
#include "libwb/program/views.h"

#include <errno.h>

static void create_folder(const char *path) {
    struct stat status;
    if (mkdir(path, 0777) == 0)
        return;
    int cause = errno;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        wb_die("%s: cannot create the folder: %s", path, strerror(cause));
}

static void create_parents(const char *path) {
    char *parent = wbPath_join(path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        create_folder(parent);
        *slash = '/';
    }
    free(parent);
}

const char *wbDirectory_create(const char *wbFolder) {
    create_parents(wbFolder);
    create_folder(wbFolder);
    return wbFolder;
}

char *wbDirectory_current(void) {
    char *path = getcwd(NULL, 0);
    if (!path)
        wb_die("cannot find the current folder: %s", strerror(errno));
    return path;
}

static void fill(wb_array *array, double least, double most) {
    bool integers = wb_element_is_integer(array->element);
    for (size_t i = 0, count = wb_array_count(array); i < count; i++) {
        double value = least + (most - least + integers) * rand() / (RAND_MAX + 1.0);
        if (!wb_array_set(array, i, integers ? floor(value) : value))
            wb_die("wbDataset_generate: %g to %g is out of range for %s", least, most,
                   wb_element_name(array->element));
    }
}

static int at_least_one(int size) {
    return size > 1 ? size : 1;
}

static void generate_table(const char *path, wbExportKind_t kind, wbRaw_GenerateParams_t table) {
    int rows = at_least_one(table.rows), columns = at_least_one(table.cols);
    wb_array array = wb_matrix(wb_element_of(table.type), NULL, rows, columns);
    if (!wb_array_allocate(&array))
        wb_die("wbDataset_generate has no memory for %d x %d values", rows, columns);
    fill(&array, table.minVal, table.maxVal);
    wbExport(path, kind, array.data, rows, columns, table.type);
    wb_array_free(&array);
}

static wbRaw_GenerateParams_t in_raw_order(wbCSV_GenerateParams_t table) {
    return (wbRaw_GenerateParams_t){table.rows, table.cols, table.minVal, table.maxVal, table.type};
}

static void generate_image(const char *path, wbPPM_GenerateParams_t picture) {
    wbImage_t image = wbImage_new(at_least_one(picture.width), at_least_one(picture.height),
                                  at_least_one(picture.channels));
    wb_array pixels = wb_view_image("wbDataset_generate", image);
    fill(&pixels, picture.minVal, picture.maxVal);
    wbExport(path, image);
    wbImage_delete(image);
}

void wbDataset_generate(const char *wbFile, wbExportKind_t wbKind,
                        wbGenerateParams_t wbParameters) {
    create_parents(wbFile);
    wb_format format = wb_format_of(wbFile);
    bool delimited = wbKind == wbExportKind_unknown
                         ? format == WB_FORMAT_CSV || format == WB_FORMAT_TSV
                         : wbKind == wbExportKind_csv || wbKind == wbExportKind_tsv;
    if (wbKind == wbExportKind_ppm)
        generate_image(wbFile, wbParameters.ppm);
    else if (wbKind == wbExportKind_text)
        generate_table(
            wbFile, wbKind,
            (wbRaw_GenerateParams_t){wbParameters.text.length, 1, ' ', '~', wbType_ascii});
    else if (delimited)
        generate_table(wbFile, wbKind, in_raw_order(wbParameters.csv));
    else
        generate_table(wbFile, wbKind, wbParameters.raw);
}
