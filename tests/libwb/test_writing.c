#include "support.h"

#include "libwb/formats/levels.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROUNDS = 150 };

static wb_error error;

static const char *contents_of(const char *path) {
    static char text[256];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void assert_reads_back(const char *path, const wb_array *array) {
    wb_array back;
    if (!wb_write(path, array, &error) || !wb_read(path, array->element, &back, &error)) {
        fail_msg("%s", error.message);
        return;
    }
    assert_int_equal(back.rows, array->rows);
    assert_int_equal(back.columns, array->columns);
    assert_int_equal(back.channels, array->channels);
    assert_memory_equal(back.data, array->data,
                        wb_array_count(array) * wb_element_size(array->element));
    wb_array_free(&back);
}

// Any bit pattern but a NaN's, whose payload text does not keep.
static wb_array random_matrix(uint64_t *seed) {
    wb_element element = next_random(seed) % (WB_INT64 + 1);
    size_t rows = 1 + next_random(seed) % 6, columns = 1 + next_random(seed) % 6;
    wb_array array = wb_matrix(element, NULL, rows, columns);
    assert_true(wb_array_allocate(&array));
    for (size_t i = 0, size = wb_element_size(element); i < rows * columns; i++) {
        uint64_t bits = next_random(seed);
        memcpy((char *)array.data + i * size, &bits, size);
        if (isnan(wb_array_at(&array, i)))
            wb_array_set(&array, i, i % 2 ? -INFINITY : -0.0);
    }
    return array;
}

TEST(any_numbers_read_back_bit_for_bit) {
    static const char *const paths[] = {"a.raw", "a.csv", "a.tsv", "a.npy"};
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        wb_array array = random_matrix(&seed);
        for (size_t i = 0; i < COUNT(paths); i++)
            assert_reads_back(paths[i], &array);
        wb_array_free(&array);
    }
}

static const char *pick(uint64_t *seed, const char *const *choices, size_t count) {
    return choices[next_random(seed) % count];
}

static void save_in_random_dialect(uint64_t *seed, const int *hundredths, size_t rows,
                                   size_t columns) {
    static const char *const separators[] = {",", ", ", ";", "\t", "|"}, *const ends[] = {
                                                                             "\n", "\r\n", "\r"};
    static const char *const openings[] = {"", "\xEF\xBB\xBF", "Title\n", "# 1, 2\n\n"};
    const char *separator = pick(seed, separators, 5), *end = pick(seed, ends, 3);
    const char *quote = next_random(seed) % 2 ? "\"" : "";
    char mark = (*separator != ',' || *quote) && next_random(seed) % 2 ? ',' : '.';
    FILE *file = fopen("a.csv", "w");
    fputs(pick(seed, openings, 4), file);
    for (size_t i = 0; i < rows * columns; i++) {
        fprintf(file, "%s%d%c%02d%s", quote, hundredths[i] / 100, mark, hundredths[i] % 100, quote);
        bool last = (i + 1) % columns == 0;
        fputs(!last || next_random(seed) % 4 == 0 ? separator : "", file);
        for (int lines = last ? 1 + (next_random(seed) % 4 == 0) : 0; lines > 0; lines--)
            fputs(end, file);
    }
    fclose(file);
}

TEST(any_dialect_gives_the_same_table) {
    for (uint64_t round = 0, seed = 2; round < 4 * ROUNDS; round++) {
        size_t rows = 1 + next_random(&seed) % 4, columns = 2 + next_random(&seed) % 3;
        int hundredths[16];
        double values[16];
        for (size_t i = 0; i < COUNT(values); i++)
            values[i] = (hundredths[i] = (int)(next_random(&seed) % 200000)) / 100.0;
        save_in_random_dialect(&seed, hundredths, rows, columns);
        char wanted[1024];
        wb_array table = wb_matrix(WB_FLOAT64, values, rows, columns);
        snprintf(wanted, sizeof wanted, "%s", describe(&table));
        assert_string_equal(read_as("a.csv", WB_FLOAT64), wanted);
    }
}

TEST(any_image_reads_back_bit_for_bit) {
    for (uint64_t round = 0, seed = 3; round < ROUNDS; round++) {
        float pixels[5 * 5 * 4], levels[COUNT(pixels)];
        unsigned maximum = round % 2 ? 255 : 65535;
        for (size_t i = 0; i < COUNT(pixels); i++) {
            pixels[i] = wb_sample_value(next_random(&seed) % (maximum + 1), maximum);
            levels[i] = (float)(next_random(&seed) % 40); // many look like white space or '#'
        }
        size_t height = 1 + next_random(&seed) % 5, width = 1 + next_random(&seed) % 5;
        wb_array image = wb_picture(WB_FLOAT32, pixels, height, width, 1 + round / 2 % 4);
        assert_reads_back("a.png", &image);
        assert_reads_back(image.channels % 2 ? "a.ppm" : "a.npy", &image);
        image = wb_volume(WB_FLOAT32, levels, height, width, image.channels);
        assert_reads_back("a.ppm", &image);
    }
}

TEST(all_grey_levels_survive_import_and_export) {
    unsigned char file[13 + 256] = "P5\n16 16\n255\n";
    for (int level = 0; level < 256; level++)
        file[13 + level] = level;
    wb_array image;
    assert_true(wb_read_image(save("in.pgm", file, sizeof file), &image, &error));
    assert_reads_back("out.ppm", &image);
    assert_string_equal(contents_of("out.ppm"), "P5\n# wb\n16 16\n255\n");
    wb_array_free(&image);
}

TEST(files_have_the_courses_layout) {
    float values[] = {1e-7f, 0.1f, -2, 1.5f};
    wb_array vector = wb_vector(WB_FLOAT32, values, 2),
             matrix = wb_matrix(WB_FLOAT32, values, 2, 2);
    assert_true(wb_write("a.raw", &vector, &error) && wb_write("a.dat", &matrix, &error) &&
                wb_write("a.csv", &matrix, &error));
    assert_string_equal(contents_of("a.raw"), "2\n1e-07\n0.1\n");
    assert_string_equal(contents_of("a.dat"), "2 2\n1e-07 0.1\n-2 1.5\n");
    assert_string_equal(contents_of("a.csv"), "1e-07,0.1\n-2,1.5\n");
}

TEST(pixels_are_clamped_and_rounded_to_nearest) {
    float values[] = {-1, NAN, 51.4f / 255, 50.6f / 255, 2};
    wb_array image = wb_picture(WB_FLOAT32, values, 1, 5, 1);
    assert_true(wb_write("a.pgm", &image, &error));
    assert_string_equal(read_as("a.pgm", WB_FLOAT32), "1x5x1: 0 0 0.2 0.2 1");
}

TEST(a_failed_write_leaves_the_old_file_and_nothing_else) {
    static float values[100000];
    wb_array array = wb_vector(WB_FLOAT32, values, COUNT(values));
    assert_int_equal(mkdir("full", 0700), 0);
    save("full/a.raw", BYTES("old"));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){50000, before.rlim_max});
    bool written = wb_write("full/a.raw", &array, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_string_equal(error.message, "full/a.raw: cannot write it: File too large");
    assert_string_equal(contents_of("full/a.raw"), "old");
    glob_t found;
    assert_int_equal(glob("full/.wb*", 0, NULL, &found), GLOB_NOMATCH);
}

TEST(what_cannot_be_written_says_why) {
    wb_array array = wb_vector(WB_FLOAT32, (float[]){1}, 1);
    assert_false(wb_write("none/a.raw", &array, &error));
    assert_contains(error.message, "No such file");
    assert_false(wb_write("vector.ppm", &array, &error));
    assert_contains(error.message, "only an image");
    assert_int_not_equal(access("vector.ppm", F_OK), 0);
}

TEST(a_pipe_is_written_to_and_not_replaced) {
    assert_int_equal(mkfifo("pipe.raw", 0600), 0);
    int reader = open("pipe.raw", O_RDONLY | O_NONBLOCK);
    wb_array array = wb_vector(WB_INT32, (int[]){7}, 1);
    assert_true(wb_write("pipe.raw", &array, &error));
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text - 1), 4);
    assert_string_equal(text, "1\n7\n");
    close(reader);
}

TEST(a_link_is_written_through) {
    assert_int_equal(symlink(save("real.raw", BYTES("old")), "link.raw"), 0);
    wb_array array = wb_vector(WB_INT32, (int[]){7}, 1);
    assert_true(wb_write("link.raw", &array, &error));
    assert_string_equal(contents_of("real.raw"), "1\n7\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_numbers_read_back_bit_for_bit),
        cmocka_unit_test(any_dialect_gives_the_same_table),
        cmocka_unit_test(any_image_reads_back_bit_for_bit),
        cmocka_unit_test(all_grey_levels_survive_import_and_export),
        cmocka_unit_test(files_have_the_courses_layout),
        cmocka_unit_test(pixels_are_clamped_and_rounded_to_nearest),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(what_cannot_be_written_says_why),
        cmocka_unit_test(a_pipe_is_written_to_and_not_replaced),
        cmocka_unit_test(a_link_is_written_through),
    };
    return RUN_TESTS(tests);
}
