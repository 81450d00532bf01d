// The table of counters, in the terminal and on the page.
#include "present/page.h"
#include "present/terminal.h"
#include "support/text.h"

#include "unit.h"

static Kernel kernels[] = {
    {.name = "k", .counts.of = {[COUNTER_TENSOR_OPERATIONS] = 3, [COUNTER_ASYNC_COPY_BYTES] = 16}},
    {.name = "k", .device = 1, .counts.of = {[COUNTER_TEXTURE_FETCHES] = 5}},
};

static Record record_of(CaseResult *result, size_t kernel_count) {
    *result = (CaseResult){.name = "0",
                           .label = "",
                           .status = STATUS_PASSED,
                           .message = "",
                           .checks = {.reported = true, .kernels = {kernels, kernel_count}}};
    return (Record){.title = "",
                    .file = "",
                    .device_name = "",
                    .status = STATUS_PASSED,
                    .compiler_output = "",
                    .cases = {result, 1}};
}

static char *terminal_text(size_t kernel_count) {
    CaseResult result;
    const Record record = record_of(&result, kernel_count);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    terminal_details(out, &record, true);
    fclose(out);
    return text;
}

TEST(the_terminal_has_each_row_in_line_with_the_others) {
    OWNED char *text = terminal_text(2);
    assert_contains(
        text, "  device                                           0                      1\n"
              "  bytes copied asynchronously                     16                      0\n"
              "  texture fetches                                  0                      5\n"
              "  tensor-core operations                           3                      0\n");
}

TEST(the_estimate_names_the_device_where_there_are_several) {
    const KernelEstimate estimate = {.card = "H100", .microseconds = 2, .limit = "", .reason = ""};
    Kernel timed[] = {{.name = "k", .estimate = estimate},
                      {.name = "cublasSdot", .is_library_call = true, .estimate = estimate},
                      {.name = "k", .device = 3, .estimate = estimate}};
    for (size_t count = 2; count <= 3; count++) {
        OWNED char *text = NULL;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        terminal_estimate(out, &(Checks){.kernels = {timed, count}, .estimate.card = "H100"});
        fclose(out);
        assert_contains(text, "  cublasSdot: ");
        assert_contains(text, count == 2 ? "  k: " : "  k on device 0: ");
        assert_int_equal(strstr(text, "  k on device 3: ") != NULL, count == 3);
    }
}

TEST(it_says_why_there_are_none) {
    OWNED char *text = terminal_text(0);
    assert_contains(text, "There are no counters");
}

TEST(the_page_tells_a_kernels_devices_apart_where_there_are_several) {
    CaseResult result;
    Record record = record_of(&result, 2);
    OWNED char *several = page_html(&record);
    assert_contains(several, ">device<td class=\"number\">0<td class=\"number\">1");
    record = record_of(&result, 1);
    OWNED char *one = page_html(&record);
    assert_null(strstr(one, ">device<"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_terminal_has_each_row_in_line_with_the_others),
        cmocka_unit_test(the_estimate_names_the_device_where_there_are_several),
        cmocka_unit_test(it_says_why_there_are_none),
        cmocka_unit_test(the_page_tells_a_kernels_devices_apart_where_there_are_several),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
