#include "libwb/files.h"
#include "libwb/program/arguments.h"
#include "libwb/program/session.h"
#include "libwb/program/views.h"

#include <strings.h>

static void save_for_grader(const wb_array *answer) {
    const char *path = getenv("WB_ANSWER");
    wb_error error;
    if (path && *path && !wb_write_as(path, WB_FORMAT_NPY, answer, &error))
        wb_die("cannot save the answer: %s", error.message);
}

// Course scripts pass one -o for every lab, so its extension is followed only where it fits.
static wb_format output_format(wbArg_t args, const wb_array *answer) {
    wb_format format = wb_format_of(args->output_path);
    if (args->type == WB_ANSWER_TEXT)
        return WB_FORMAT_TEXT;
    if (format == WB_FORMAT_TEXT && args->type != WB_ANSWER_ANY)
        return WB_FORMAT_RAW;
    if (!wb_format_objection(format, answer))
        return format;
    return wb_format_objection(WB_FORMAT_NETPBM, answer) ? WB_FORMAT_RAW : WB_FORMAT_NETPBM;
}

static void save_output(wbArg_t args, wb_array answer, const wb_array *expected) {
    if (expected && answer.rank == 3)
        answer.content = expected->content;
    wb_error error;
    if (!wb_write_as(args->output_path, output_format(args, &answer), &answer, &error))
        wb_die("%s", error.message);
}

static wb_verdict compare(wbArg_t args, wb_array *expected, wb_array *answer) {
    wb_comparison result = wb_compare(expected, answer, args->type, &args->tolerance);
    wb_verdict verdict = {.correct = result.outcome == WB_MATCH};
    snprintf(verdict.message, sizeof verdict.message, "%s", result.message);
    return verdict;
}

// The program's own array must not be sorted under it.
static wb_verdict compare_copy(wbArg_t args, wb_array *expected, const wb_array *answer) {
    wb_array copy = *answer;
    if (!wb_array_allocate(&copy))
        wb_die("there is no memory to sort the answer");
    if (answer->data)
        memcpy(copy.data, answer->data, wb_array_count(answer) * wb_element_size(answer->element));
    wb_verdict verdict = compare(args, expected, &copy);
    wb_array_free(&copy);
    return verdict;
}

static bool solve(wbArg_t args, wb_array answer, wbType_t element) {
    save_for_grader(&answer);
    wb_array *expected = wb_arguments_expected(args, element);
    if (args->output_path)
        save_output(args, answer, expected);
    if (!expected) {
        wb_session_solve(NULL);
        return false;
    }
    wb_verdict verdict = args->type == WB_ANSWER_SORTED ? compare_copy(args, expected, &answer)
                                                        : compare(args, expected, &answer);
    wb_session_solve(&verdict);
    return verdict.correct;
}

// What a `void *` points to.
static wbType_t element_by_option(wbArg_t args) {
    if (args->type == WB_ANSWER_TEXT)
        return wbType_ascii;
    if (args->type == WB_ANSWER_INTEGERS || args->type == WB_ANSWER_SORTED)
        return strcasecmp(args->type_name, "histogram") == 0 ? wbType_ubit8 : wbType_integer;
    return wbType_float;
}

wbBool wbSolution_array(wbArg_t wbArgs, wbArray_t wbAnswer) {
    if (wbAnswer.wbElement == wbType_unknown)
        wbAnswer.wbElement = element_by_option(wbArgs);
    return solve(wbArgs, wb_view_array("wbSolution", wbAnswer), wbAnswer.wbElement);
}

wbBool wbSolution_image(wbArg_t wbArgs, wbImage_t wbPicture) {
    return solve(wbArgs, wb_view_image("wbSolution", wbPicture), wbType_float);
}
