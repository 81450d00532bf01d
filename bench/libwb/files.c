// Text import and export against the plain C loops, with their memory and their growth.
#include "measure.h"

enum { SMALL = 4000000, LARGE = 10 * SMALL };

static const char COURSE_FILE[] = "libwb-bench-input.raw";
static const char EXPORTED_FILE[] = "libwb-bench-output.raw";
static float *values;

static double size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : 0;
}

static void make_values(int count) {
    values = malloc(count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = (float)(drand48() * 200 - 100);
}

// Six decimals, as most courses' generators print them.
static void write_with_fprintf(int count) {
    FILE *file = fopen(COURSE_FILE, "w");
    fprintf(file, "%d\n", count);
    for (int i = 0; i < count; i++)
        fprintf(file, "%f\n", values[i]);
    fclose(file);
}

static void write_with_wb(int count) {
    wbExport(EXPORTED_FILE, values, count);
}

static void read_with_strtof(int count) {
    size_t size = (size_t)size_of(COURSE_FILE);
    char *text = calloc(size + 1, 1), *at;
    FILE *file = fopen(COURSE_FILE, "r");
    if (fread(text, 1, size, file) != size || strtol(text, &at, 10) != count)
        _exit(1);
    values = malloc(count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = strtof(at, &at);
    fclose(file);
    free(text);
}

static void read_with_wb(int count) {
    values = wbImport(COURSE_FILE, &count);
}

static void require_the_same_bits(int count) {
    read_with_strtof(count);
    if (memcmp(values, wbImport(COURSE_FILE, &count), count * sizeof *values) != 0)
        _exit(1);
}

static void compare_with_loops(cost *import, cost *export) {
    make_values(SMALL);
    *export = measure(write_with_wb, SMALL);
    double ratio = measure(write_with_fprintf, SMALL).seconds / export->seconds;
    show("export of 4M floats: times as fast as an fprintf loop", ratio, ">= 3", ratio >= 3);
    free(values);
    *import = measure(read_with_wb, SMALL);
    measure_once(require_the_same_bits, SMALL);
    ratio = measure(read_with_strtof, SMALL).seconds / import->seconds;
    show("import of 4M floats: times as fast as a strtof loop, same bits", ratio, ">= 3",
         ratio >= 3);
    ratio = import->peak_bytes / (SMALL * sizeof(float) + size_of(COURSE_FILE));
    show("import of 4M floats: peak memory over result plus file", ratio, "<= 1", ratio <= 1);
}

static void compare_with_small(cost small_import, cost small_export) {
    make_values(LARGE);
    double ratio = measure(write_with_wb, LARGE).seconds / small_export.seconds;
    show("export of 40M floats: time over 4M's", ratio, "<= 13", ratio <= 13);
    remove(EXPORTED_FILE);
    write_with_fprintf(LARGE);
    free(values);
    cost import = measure(read_with_wb, LARGE);
    ratio = import.seconds / small_import.seconds;
    show("import of 40M floats: time over 4M's", ratio, "<= 13", ratio <= 13);
    ratio = import.peak_bytes / (LARGE * sizeof(float) + size_of(COURSE_FILE));
    show("import of 40M floats: peak memory over result plus file", ratio, "<= 1", ratio <= 1);
    remove(COURSE_FILE);
}

int main(void) {
    cost import, export;
    compare_with_loops(&import, &export);
    compare_with_small(import, export);
    return missed_goals > 0;
}
