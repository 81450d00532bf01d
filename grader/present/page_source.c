// The page's source listing.
#include "present/costs.h"
#include "present/digest.h"
#include "present/highlight.h"
#include "present/html.h"
#include "present/page_parts.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 5000 };

typedef struct {
    FILE *out;
    const cJSON *record, *findings, *counted;
    const char *file;
    int number;
} Listing;

int page_source_number(const cJSON *record, const cJSON *place) {
    int number = 0;
    const cJSON *source;
    cJSON_ArrayForEach (source, json_get(record, "sources")) {
        if (json_is(source, "file", json_text(place, "file")))
            return number;
        number++;
    }
    return -1;
}

static bool is_at(const Listing *listing, const cJSON *place, int line) {
    return json_number(place, "line") == line && json_is(place, "file", listing->file);
}

// Errors come first among the findings, so the first that is here gives the tone.
static const char *line_tone(const Listing *listing, int line) {
    const cJSON *finding, *place;
    cJSON_ArrayForEach (finding, listing->findings)
        cJSON_ArrayForEach (place, json_get(finding, "locations"))
            if (is_at(listing, place, line))
                return json_is(finding, "severity", "error") ? "bad" : "warn";
    return "";
}

static void print_costs(const Listing *listing, int line) {
    const cJSON *kernel, *counts;
    cJSON_ArrayForEach (kernel, json_get(listing->counted, "kernels"))
        cJSON_ArrayForEach (counts, json_get(kernel, "lines"))
            if (is_at(listing, counts, line) && *costs_line_cost(counts).text)
                html_print(listing->out, "<span class=\"cost%s\" title=\"%s\">%s</span>",
                           costs_is_wasteful(counts) ? " warn" : "", json_text(kernel, "name"),
                           costs_line_cost(counts).text);
}

// nvcc writes "FILE(LINE): error", and the host compiler "FILE:LINE:COLUMN: error".
static void print_compiler_notes(const Listing *listing, int line) {
    const char *output = json_text(listing->record, "compiler_output");
    for (const char *at = output; (at = strstr(at, listing->file)); at++) {
        const char *after = at + strlen(listing->file);
        char *rest;
        if ((at != output && at[-1] != '\n') || (*after != '(' && *after != ':') ||
            strtol(after + 1, &rest, 10) != line)
            continue;
        rest += strspn(rest, "):0123456789 ");
        OWNED char *message = allocated(strndup(rest, strcspn(rest, "\n")));
        html_print(listing->out, "<div class=\"note %s\"><p>%s</p></div>\n",
                   text_starts_with(message, "warning") ? "warn" : "bad", message);
    }
}

static void print_notes(const Listing *listing, int line) {
    const cJSON *item;
    cJSON_ArrayForEach (item, listing->findings)
        if (is_at(listing, cJSON_GetArrayItem(json_get(item, "locations"), 0), line))
            page_finding(listing->out, item);
    cJSON_ArrayForEach (item, json_get(listing->record, "cases")) {
        if (is_at(listing, digest_last_place(item), line)) {
            html_print(listing->out, "<div class=\"note bad\"><p>%s</p></div>\n",
                       json_text(item, "message"));
            break;
        }
    }
    print_compiler_notes(listing, line);
}

static void print_listing(const Listing *listing, const char *text) {
    OWNED char *lines = text_copy(text);
    char *rest = lines;
    bool in_comment = false;
    for (int line = 1; rest && *rest && line <= MOST_LINES; line++) {
        html_print(listing->out, "<div class=\"line %s\" id=\"L%d-%d\"><i>%d</i><code>",
                   line_tone(listing, line), listing->number, line, line);
        highlight_line(listing->out, strsep(&rest, "\n"), &in_comment);
        fputs("</code>", listing->out);
        print_costs(listing, line);
        fputs("</div>\n", listing->out);
        print_notes(listing, line);
    }
    if (rest && *rest)
        html_print(listing->out,
                   "<div class=\"note idle\">Only the first %d lines are shown.</div>", MOST_LINES);
}

void page_sources(FILE *out, const cJSON *record, const cJSON *findings, const cJSON *counted) {
    if (!json_length(record, "sources"))
        return;
    fputs("<h2>Source", out);
    if (counted)
        html_print(out, " <small>with the counts on dataset %s</small>",
                   json_text(counted, "name"));
    fputs("</h2>\n", out);
    Listing listing = {out, record, findings, counted, "", 0};
    const cJSON *source;
    cJSON_ArrayForEach (source, json_get(record, "sources")) {
        listing.file = json_text(source, "file");
        html_print(out, "<section class=\"card listing\"><h3>%s</h3>\n", listing.file);
        print_listing(&listing, json_text(source, "text"));
        fputs("</section>\n", out);
        listing.number++;
    }
}
