#include "support/dataset.h"

#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cJSON.h>

#include "libwb/files.h"
#include "support/random.h"

enum { FAILURE = 2, MAX_ARRAYS = 16 };

static const char *root;
static bool large;

static struct {
    int number;
    cJSON *description; // case.json; NULL before the first dataset
    cJSON *numbers;
    void *arrays[MAX_ARRAYS];
    int array_count;
} dataset;

typedef struct {
    char text[PATH_MAX];
} file_path;

static file_path path_of(const char *name) {
    file_path path;
    if (snprintf(path.text, PATH_MAX, "%s/%d/%s", root, dataset.number, name) >= PATH_MAX)
        errx(FAILURE, "%s: the path is too long", root);
    return path;
}

static void save_line(const char *name, const char *line) {
    file_path path = path_of(name);
    FILE *file = fopen(path.text, "w");
    if (!file || fprintf(file, "%s\n", line) < 0 || fclose(file) != 0)
        err(FAILURE, "%s", path.text);
}

static void end_dataset(void) {
    char *json = cJSON_PrintUnformatted(dataset.description);
    if (!json)
        errx(FAILURE, "out of memory");
    save_line("case.json", json);
    free(json);
    cJSON_Delete(dataset.description);
    while (dataset.array_count > 0)
        free(dataset.arrays[--dataset.array_count]);
    dataset.number++;
}

void begin_dataset(const char *label_format, ...) {
    if (dataset.description)
        end_dataset();
    file_path folder = path_of("");
    if (mkdir(folder.text, 0777) != 0)
        err(FAILURE, "%s", folder.text);

    char label[128];
    va_list values;
    va_start(values, label_format);
    vsnprintf(label, sizeof label, label_format, values);
    va_end(values);

    dataset.description = cJSON_CreateObject();
    cJSON_AddNumberToObject(dataset.description, "format", 1);
    cJSON_AddStringToObject(dataset.description, "label", label);
    dataset.numbers = cJSON_AddObjectToObject(dataset.description, "numbers");
}

void record_number(const char *name, double value) {
    cJSON_AddNumberToObject(dataset.numbers, name, value);
}

void *new_array(size_t count, size_t size) {
    void *array = dataset.array_count < MAX_ARRAYS ? calloc(count, size) : NULL;
    if (!array)
        errx(FAILURE, "no room for an array of %zu values", count);
    return dataset.arrays[dataset.array_count++] = array;
}

float *new_floats(size_t count) {
    return new_array(count, sizeof(float));
}

int32_t *new_integers(size_t count) {
    return new_array(count, sizeof(int32_t));
}

void save_array(const char *name, wb_array array) {
    file_path path = path_of(name);
    if (large && wb_format_of(name) == WB_FORMAT_RAW)
        memcpy(strrchr(path.text, '.'), ".npy", sizeof ".npy");
    wb_error error;
    if (!wb_write(path.text, &array, &error))
        errx(FAILURE, "%s", error.message);
}

void save_floats(const char *name, float *values, size_t count) {
    save_array(name, wb_vector(WB_FLOAT32, values, count));
}

void save_integers(const char *name, int32_t *values, size_t count) {
    save_array(name, wb_vector(WB_INT32, values, count));
}

void save_flag(const char *name, int flag) {
    char line[16];
    snprintf(line, sizeof line, "%d", flag);
    save_line(name, line);
}

int shrunk(int side, int side_count) {
    enum { MULTIPLE = 32 }; // as the full sizes are, so that rows stay aligned
    const double factor = fmax(strtod(getenv("WB_SHRINK") ?: "1", NULL), 1);
    return MULTIPLE * (int)fmax(round(side / pow(factor, 1.0 / side_count) / MULTIPLE), 1);
}

int main(int argc, char **argv) {
    uint64_t seed;
    large = argc == 3 && strcmp(argv[2], "large") == 0;
    if ((argc != 2 && !large) || scanf("%" SCNu64, &seed) != 1)
        errx(FAILURE, "usage: echo SEED | generate OUTDIR [large]");
    root = argv[1];
    seed_random(seed);
    if (large)
        generate_large_dataset();
    else
        generate_datasets();
    end_dataset();
    return 0;
}
