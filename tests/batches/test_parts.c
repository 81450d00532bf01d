// The compact records against plain arrays, and the number of cores that a control group allows.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "base/cores.h"
#include "check/footprints/visits.h"
#include "device/lineage/stamps.h"

enum { BYTES = 20000, ROUNDS = 40, STEPS = 200 };

typedef struct {
    uint64_t start, end;
} range;

// Short ones, ones that cover pages, and now and then the whole.
static range random_range(unsigned *seed) {
    if (rand_r(seed) % 300 == 0)
        return (range){0, BYTES};
    const uint64_t start = rand_r(seed) % BYTES, longest = rand_r(seed) % 16 ? 150 : 9000;
    const uint64_t length = 1 + rand_r(seed) % longest;
    return (range){start, MIN(start + length, BYTES)};
}

static void byte_sets_agree_with_arrays(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        vgpu_byte_set set = {.region_size = BYTES};
        uint8_t held[BYTES] = {0};
        for (int step = 0; step < STEPS; step++) {
            const range r = random_range(&seed);
            const bool meets = memchr(held + r.start, 1, r.end - r.start);
            assert_int_equal(vgpu_set_meets(&set, r.start, r.end), meets);
            if (step % 2)
                continue;
            assert_int_equal(vgpu_add_to_set(&set, r.start, r.end), meets);
            memset(held + r.start, 1, r.end - r.start);
        }
        vgpu_empty_set(&set);
        assert_false(vgpu_set_meets(&set, 0, BYTES));
    }
}

// Each block stores a column of two words, in rows that have room for three blocks.
static void a_row_of_tiles_that_is_too_wide_stores_twice(void **state) {
    (void)state;
    vgpu_byte_range words[] = {{0, 4}, {12, 16}};
    vgpu_block_footprint column = {
        .has_bytes = true, .bytes[ACCESS_STORE] = {words, 2}, .tile_width = 4};
    const vgpu_visit blocks[] = {{NULL, &column, 0},
                                 {NULL, &column, 4},
                                 {NULL, &column, 8},
                                 {NULL, &column, 12},
                                 {NULL, &column, 20}};
    for (int count = 1; count <= 5; count++) {
        vgpu_visits visits = {.touched[ACCESS_STORE].region_size = BYTES};
        const vgpu_visit *next = blocks;
        const vgpu_visit_row row = vgpu_take_row(&next, blocks + count);
        assert_int_equal(next - blocks, MIN(count, 4)); // the fifth is not beside the fourth
        assert_int_equal(vgpu_touch_visited_bytes(&visits, &row), count > 3);
        assert_int_equal(vgpu_set_meets(&visits.touched[ACCESS_STORE], 20, 24), count > 2);
        vgpu_empty_set(&visits.touched[ACCESS_STORE]);
    }
}

static void stamps_agree_with_arrays(void **state) {
    (void)state;
    unsigned seed = 1;
    vgpu_stamps stamps = {.size = BYTES};
    uint8_t expected[BYTES] = {0};
    for (int step = 0; step < ROUNDS * STEPS; step++) {
        const range written = random_range(&seed), read = random_range(&seed);
        const uint8_t stamp = 2 + rand_r(&seed) % 3;
        vgpu_stamp_bytes(&stamps, written.start, written.end, stamp);
        memset(expected + written.start, stamp, written.end - written.start);
        uint64_t end = read.start;
        while (end < read.end && expected[end] == expected[read.start])
            end++;
        vgpu_stamp found;
        assert_int_equal(vgpu_run_of_stamp(&stamps, read.start, read.end, &found), end);
        assert_int_equal(found, expected[read.start]);
    }
    vgpu_clear_stamps(&stamps);
}

static void stamps_written_in_order_take_one_mixed_line(void **state) {
    (void)state;
    vgpu_stamps stamps = {.size = BYTES};
    for (uint64_t start = 0; start < BYTES; start += 20)
        vgpu_stamp_bytes(&stamps, start, start + 20, 3);
    assert_int_equal(stamps.mixed_count, 1);
    vgpu_clear_stamps(&stamps);
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void the_least_quota_of_a_group_and_its_ancestors_counts(void **state) {
    (void)state;
    static const char *const FOLDERS[] = {"groups",           "groups/free", "groups/half",
                                          "groups/half/many", "groups/old",  "groups/old/none"};
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++)
        mkdir(FOLDERS[i], 0777);
    write_file("groups/free/cpu.max", "max 100000\n");
    write_file("groups/half/cpu.max", "250000 100000\n");
    write_file("groups/half/many/cpu.max", "800000 100000\n");
    write_file("groups/old/cpu.cfs_quota_us", "100000\n");
    write_file("groups/old/cpu.cfs_period_us", "50000\n");
    write_file("groups/old/none/cpu.cfs_quota_us", "-1\n");
    write_file("groups/old/none/cpu.cfs_period_us", "100000\n");
    assert_int_equal(vgpu_cores_of_group("groups", "/free"), UINT32_MAX);
    assert_int_equal(vgpu_cores_of_group("groups", "/half/many"), 3);
    assert_int_equal(vgpu_cores_of_group("groups", "/old/none"), 2);
    assert_int_equal(vgpu_cores_of_group("groups/old/none", "/"), UINT32_MAX);
    // A container sees its own group as the root, whatever its path is called.
    assert_int_equal(vgpu_cores_of_group("groups/half", "/docker/1f3a"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(byte_sets_agree_with_arrays),
        cmocka_unit_test(a_row_of_tiles_that_is_too_wide_stores_twice),
        cmocka_unit_test(stamps_agree_with_arrays),
        cmocka_unit_test(stamps_written_in_order_take_one_mixed_line),
        cmocka_unit_test(the_least_quota_of_a_group_and_its_ancestors_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
