#ifndef WB_LIBWB_PROGRAM_ARGUMENTS_H
#define WB_LIBWB_PROGRAM_ARGUMENTS_H

#include "libwb/compare.h"

#include <wb.h>

struct wbArguments {
    char *program;
    char **inputs;
    int input_count;
    char *expected_path, *output_path, *type_name;
    bool expected_is_last_word; // rather than given with -e
    wb_answer_type type;
    wb_tolerance tolerance;
    wb_array expected;
    struct wbArguments *earlier; // programs never free these, so they stay reachable
};

// Reads the expected answer once. NULL if none was named.
wb_array *wb_arguments_expected(wbArg_t args, wbType_t answer);

#endif
