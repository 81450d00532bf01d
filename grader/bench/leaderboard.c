#include "bench/leaderboard.h"

#include "bench/contest.h"
#include "bench/spread.h"
#include "bench/timing_json.h"
#include "present/html.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

static double kernel_ms(const TimedProgram *program) {
    double sum = 0;
    FOR_EACH (timed, program->cases)
        sum += spread_of(timed, FIGURE_KERNEL_MS).median;
    return sum;
}

static bool was_timed(const TimedProgram *program) {
    return program->cases.count > 0;
}

static int by_kernel_time(const void *left, const void *right) {
    const TimedProgram *a = left, *b = right;
    if (was_timed(a) != was_timed(b))
        return was_timed(a) ? -1 : 1;
    double gap = kernel_ms(a) - kernel_ms(b);
    if (gap != 0)
        return gap < 0 ? -1 : 1;
    return strcmp(a->id, b->id);
}

// Names the programs and puts them in order, with those that were not timed last.
static void rank(Timing *timing, const Entrant *entrants) {
    TimedProgram *programs = timing->programs.items;
    size_t count = timing->programs.count;
    for (size_t i = 0; i < count; i++) {
        programs[i].id = arena_text(&timing->arena, "%s", entrants[i].id);
        programs[i].name = arena_text(&timing->arena, "%s", entrants[i].name);
    }
    if (count > 0)
        qsort(programs, count, sizeof *programs, by_kernel_time);
    for (size_t i = 0; i < count && was_timed(&programs[i]); i++)
        programs[i].rank = (int)i + 1;
}

static void print_case_cells(FILE *out, const TimedCase *timed) {
    Spread kernels = spread_of(timed, FIGURE_KERNEL_MS);
    html_print(out,
               "<td class=number><b>%.4f</b><td class=number>%.4f to %.4f<td class=number>%.2f",
               kernels.median, kernels.min, kernels.max, spread_of(timed, FIGURE_BUSY_MS).median);
    double share = spread_of(timed, FIGURE_SHARE).median;
    if (share > 0)
        html_print(out, "<td class=number>%.1f%%", 100 * share);
    else
        html_print(out, "<td>");
}

// A row for each dataset, under the student's rank and name.
static void print_program(FILE *out, const TimedProgram *program) {
    const char *name = *program->name ? program->name : program->id;
    if (!was_timed(program))
        html_print(out, "<tr><td><td>%s<td colspan=5 class=quiet>Not timed (%s). %s\n", name,
                   status_name(program->status), program->message);
    FOR_EACH (timed, program->cases) {
        html_print(out, "<tr><td>%d<td>%s<td>%s", program->rank, name,
                   *timed->label ? timed->label : timed->name);
        print_case_cells(out, timed);
        html_print(out, "\n");
    }
}

static void print_page(FILE *out, const Timing *timing) {
    OWNED char *title = text_format("%s: leaderboard", timing->assignment);
    html_begin(out, title, false);
    html_print(
        out,
        "<main><h1>%s</h1>\n<p class=quiet>Solutions that passed, by the median time of their "
        "kernels in %d "
        "runs on %s. Entries whose ranges overlap may change places in another run.</p><br>\n"
        "<div class='card scroll'><table>\n<tr><th>Rank<th>Student<th>Dataset<th "
        "class=number>Kernels (ms)<th class=number>Range"
        "<th class=number>With copies (ms)<th class=number>Share of the card\n",
        title, timing->repeats, timing->device_name);
    FOR_EACH (program, timing->programs)
        print_program(out, program);
    html_print(out, "</table></div></main>\n");
    html_end(out);
}

static bool write_files(const Timing *timing, const char *folder, Failure *failure) {
    OWNED char *page = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&page, &size));
    print_page(out, timing);
    fclose(out);
    OWNED char *json_path = path_join(folder, "leaderboard.json");
    OWNED char *page_path = path_join(folder, "leaderboard.html");
    OWNED_JSON *json = timing_to_json(timing);
    return json_write(json_path, json, failure) && file_write(page_path, page, size, failure);
}

bool leaderboard_make(const TestPlan *plan, const Entrant *entrants, size_t count,
                      const char *folder, Failure *failure) {
    OWNED Submission *submissions = allocated(calloc(count + 1, sizeof *submissions));
    for (size_t i = 0; i < count; i++)
        submissions[i] = entrants[i].submission;
    OWNED_TIMING timing = {0};
    if (!contest_run(plan, submissions, count, DEFAULT_REPEATS, &timing, failure))
        return false;
    rank(&timing, entrants);
    return write_files(&timing, folder, failure);
}
