#include "bench/leaderboard.h"

#include "bench/contest.h"
#include "bench/spread.h"
#include "present/html.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

static double sum_of_medians(const cJSON *program, const char *key) {
    double sum = 0;
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(program, "cases"))
        sum += spread_median(result, key);
    return sum;
}

static bool was_timed(const cJSON *program) {
    return json_length(program, "cases") > 0;
}

static int by_kernel_time(const void *left, const void *right) {
    const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;
    if (was_timed(a) != was_timed(b))
        return was_timed(b) - was_timed(a);
    double gap = sum_of_medians(a, "kernel_ms") - sum_of_medians(b, "kernel_ms");
    return gap != 0 ? (gap > 0) - (gap < 0) : strcmp(json_text(a, "id"), json_text(b, "id"));
}

// Names the programs and puts them in order, with those that were not timed last.
static void rank(cJSON *programs, const Entrant *entrants, size_t count) {
    OWNED cJSON **order = allocated(calloc(count + 1, sizeof *order));
    for (size_t i = 0; i < count; i++) {
        order[i] = cJSON_DetachItemFromArray(programs, 0);
        json_set_text(order[i], "id", "%s", entrants[i].id);
        json_set_text(order[i], "name", "%s", entrants[i].name);
    }
    qsort(order, count, sizeof *order, by_kernel_time);
    for (size_t i = 0; i < count; i++) {
        if (was_timed(order[i]))
            json_set_number(order[i], "rank", (double)i + 1);
        cJSON_AddItemToArray(programs, order[i]);
    }
}

static void print_case_cells(FILE *out, const cJSON *result) {
    const cJSON *kernels = json_get(result, "kernel_ms");
    html_print(out,
               "<td class=number><b>%.4f</b><td class=number>%.4f to %.4f<td class=number>%.2f",
               json_number(kernels, "median"), json_number(kernels, "min"),
               json_number(kernels, "max"), spread_median(result, "busy_ms"));
    if (json_get(result, "share"))
        html_print(out, "<td class=number>%.1f%%", 100 * spread_median(result, "share"));
    else
        html_print(out, "<td>");
}

// A row for each dataset, under the student's rank and name.
static void print_program(FILE *out, const cJSON *program) {
    const char *name = json_text(program, *json_text(program, "name") ? "name" : "id");
    if (!was_timed(program)) {
        html_print(out, "<tr><td><td>%s<td colspan=5 class=quiet>Not timed (%s). %s\n", name,
                   json_text(program, "status"), json_text(program, "message"));
        return;
    }
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(program, "cases")) {
        html_print(out, "<tr><td>%.0f<td>%s<td>%s", json_number(program, "rank"), name,
                   json_text(result, *json_text(result, "label") ? "label" : "name"));
        print_case_cells(out, result);
        html_print(out, "\n");
    }
}

static void print_page(FILE *out, const cJSON *record) {
    OWNED char *title = text_format("%s: leaderboard", json_text(record, "assignment"));
    html_begin(out, title, false);
    html_print(
        out,
        "<main><h1>%s</h1>\n<p class=quiet>Solutions that passed, by the median time of their "
        "kernels in %.0f "
        "runs on %s. Entries whose ranges overlap may change places in another run.</p><br>\n"
        "<div class='card scroll'><table>\n<tr><th>Rank<th>Student<th>Dataset<th "
        "class=number>Kernels (ms)<th class=number>Range"
        "<th class=number>With copies (ms)<th class=number>Share of the card\n",
        title, json_number(record, "repeats"), json_text(record, "device_name"));
    const cJSON *program;
    cJSON_ArrayForEach (program, json_get(record, "programs"))
        print_program(out, program);
    html_print(out, "</table></div></main>\n");
    html_end(out);
}

static bool write_files(const cJSON *record, const char *folder, Failure *failure) {
    OWNED char *page = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&page, &size));
    print_page(out, record);
    fclose(out);
    OWNED char *json_path = path_join(folder, "leaderboard.json");
    OWNED char *page_path = path_join(folder, "leaderboard.html");
    return json_write(json_path, record, failure) && file_write(page_path, page, size, failure);
}

bool leaderboard_make(const TestPlan *plan, const Entrant *entrants, size_t count,
                      const char *folder, Failure *failure) {
    OWNED Submission *submissions = allocated(calloc(count + 1, sizeof *submissions));
    for (size_t i = 0; i < count; i++)
        submissions[i] = entrants[i].submission;
    OWNED_JSON *record = contest_run(plan, submissions, count, DEFAULT_REPEATS, failure);
    if (!record)
        return false;
    rank(json_get(record, "programs"), entrants, count);
    return write_files(record, folder, failure);
}
