// cmocka, and what it needs before it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#undef fail // the grader has a function of this name

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define assert_contains(text, part) assert_string_equal(strstr(text, part) ? part : text, part)
