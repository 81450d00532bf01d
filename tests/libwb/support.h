// Each test program runs in a scratch folder of its own.
#ifndef WB_TESTS_LIBWB_SUPPORT_H
#define WB_TESTS_LIBWB_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "libwb/files.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define BYTES(literal) literal, sizeof(literal) - 1
#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder)

int enter_scratch_folder(void **state);
int remove_scratch_folder(void **state);

// Returns `path`.
const char *save(const char *path, const void *bytes, size_t size);

// The shape and values, as in "2x2: 1 2 3 4" or "1x1x3: 0 0.5 1". Good until the next call.
const char *describe(const wb_array *array);
// The same for a file, or else the reader's error.
const char *read_as(const char *path, wb_element element);

void assert_contains(const char *text, const char *part);

// The same sequence on every machine.
uint64_t next_random(uint64_t *seed);

#endif
