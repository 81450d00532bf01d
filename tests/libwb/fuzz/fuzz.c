// A libFuzzer target for the parser that WB_FUZZ_PARSER names. Whatever a parser accepts must
// survive a comparison with itself, and a journal must always give valid JSON.
#include "libwb/compare.h"
#include "libwb/formats/formats.h"
#include "libwb/report/forms.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

typedef bool parser(wb_source *source, wb_array *array);

static void check_parser(parser *parse, wb_element element, const char *bytes, size_t size) {
    wb_error error = {""};
    wb_source source = {"fuzz", bytes, bytes + size, NULL, &error};
    wb_array array = wb_vector(element, NULL, 0);
    if (parse(&source, &array)) {
        if (wb_compare(&array, &array, WB_ANSWER_ANY, &(wb_tolerance){0}).outcome != WB_MATCH)
            abort();
    } else if (strncmp(error.message, "fuzz:", 5) != 0) {
        abort();
    }
    wb_array_free(&array);
}

static void check_text(const char *bytes, size_t size) {
    static const wb_element elements[] = {WB_FLOAT32, WB_FLOAT64, WB_INT32};
    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++) {
        check_parser(wb_parse_raw, elements[i], bytes, size);
        check_parser(wb_parse_table, elements[i], bytes, size);
    }
    check_parser(wb_parse_flag, WB_INT32, bytes, size);
}

static void check_journal(const char *bytes, size_t size) {
    wb_text journal = wb_journal_contents(bytes, size);
    if (!journal.length)
        return;
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    wb_print_report(out, journal, NULL, (wb_report_limits){8, 64});
    fclose(out);
    cJSON *report = cJSON_Parse(text);
    if (!report)
        abort();
    cJSON_Delete(report);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *name;
    if (!name && !(name = getenv("WB_FUZZ_PARSER")))
        abort();
    const char *bytes = (const char *)data;
    if (strcmp(name, "text") == 0)
        check_text(bytes, size);
    else if (strcmp(name, "netpbm") == 0)
        check_parser(wb_parse_netpbm, WB_FLOAT32, bytes, size);
    else if (strcmp(name, "png") == 0)
        check_parser(wb_parse_png, WB_FLOAT32, bytes, size);
    else if (strcmp(name, "npy") == 0)
        check_parser(wb_parse_npy, WB_FLOAT32, bytes, size);
    else
        check_journal(bytes, size);
    return 0;
}
