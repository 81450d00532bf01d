#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/libwb-test-XXXXXX";

int enter_scratch_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int remove_scratch_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *save(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *describe(const wb_array *array) {
    static char text[1024];
    FILE *out = fmemopen(text, sizeof text, "w");
    const size_t sizes[] = {array->rows, array->columns, array->channels};
    for (int i = 0; i < array->rank && i < 3; i++)
        fprintf(out, "%zu%c", sizes[i], i + 1 < array->rank ? 'x' : ':');
    for (size_t i = 0; i < wb_array_count(array); i++)
        fprintf(out, " %.*g", wb_element_is_integer(array->element) ? 17 : 6,
                wb_array_at(array, i));
    fclose(out);
    return text;
}

const char *read_as(const char *path, wb_element element) {
    static wb_error error;
    wb_array array;
    if (!wb_read(path, element, &array, &error))
        return error.message;
    const char *text = describe(&array);
    wb_array_free(&array);
    return text;
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

uint64_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return *seed ^ *seed >> 32;
}
