// The page's source listing.
#include "compile/diagnostics.h"
#include "present/costs.h"
#include "present/highlight.h"
#include "present/html.h"
#include "present/page_parts.h"
#include "support/text.h"

#include <string.h>

enum { MOST_LINES = 5000 };

typedef struct {
    FILE *out;
    const Record *record;
    FoldedFindings findings;
    Diagnostics diagnostics;
    const CaseResult *counted; // or NULL
    const char *file;
    int number;
} Listing;

int page_source_number(const Record *record, const Place *place) {
    for (size_t i = 0; i < record->sources.count; i++)
        if (strcmp(record->sources.items[i].file, place->file) == 0)
            return (int)i;
    return -1;
}

static bool is_at(const Listing *listing, Place place, int line) {
    return place_equals(&place, &(Place){.file = listing->file, .line = line});
}

// Errors come first among the findings, so the first that is here gives the tone.
static const char *line_tone(const Listing *listing, int line) {
    FOR_EACH (folded, listing->findings)
        FOR_EACH (place, folded->first->locations)
            if (is_at(listing, *place, line))
                return page_finding_tone(folded->first);
    return "";
}

static void print_costs(const Listing *listing, int line) {
    if (!listing->counted)
        return;
    FOR_EACH (kernel, listing->counted->checks.kernels) {
        FOR_EACH (counted, kernel->lines) {
            if (!is_at(listing, counted->place, line))
                continue;
            Phrase cost = costs_line_cost(&counted->counts);
            if (*cost.text)
                html_print(listing->out, "<span class=\"cost%s\" title=\"%s%s\">%s</span>",
                           costs_is_wasteful(&counted->counts) ? " warn" : "", kernel->name,
                           costs_on_device(&listing->counted->checks, kernel).text, cost.text);
        }
    }
}

static void print_compiler_notes(const Listing *listing, int line) {
    FOR_EACH (diagnostic, listing->diagnostics)
        if (is_at(listing, (Place){.file = diagnostic->file, .line = diagnostic->line}, line))
            html_print(listing->out, "<div class=\"note %s\"><p>%s: %s</p></div>\n",
                       diagnostic->is_error ? "bad" : "warn",
                       diagnostic->is_error ? "error" : "warning", diagnostic->message);
}

static void print_origin_note(const Listing *listing, int line) {
    const CaseResult *shown = listing->record->shown;
    const ValueOrigin *origin = shown && shown->explanation ? shown->explanation->origin : NULL;
    if (!origin || origin->match != MATCH_VALUE || origin->writes.count == 0 ||
        !is_at(listing, origin->writes.items[0].element.place, line))
        return;
    OWNED_ARENA arena = {0};
    html_print(listing->out,
               "<div class=\"note idle\"><p>The <a href=\"#origin\">%svalue at %s</a> was stored "
               "here.</p></div>\n",
               origin->is_wrong ? "wrong " : "",
               shape_position(origin->answer, origin->index, &arena));
}

static void print_notes(const Listing *listing, int line) {
    print_origin_note(listing, line);
    FOR_EACH (folded, listing->findings)
        if (is_at(listing, finding_place(folded->first), line))
            page_finding(listing->out, folded);
    FOR_EACH (result, listing->record->cases) {
        if (is_at(listing, checks_last_place(&result->checks), line)) {
            html_print(listing->out, "<div class=\"note bad\"><p>%s</p></div>\n", result->message);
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

void page_sources(FILE *out, const Record *record, FoldedFindings findings,
                  const CaseResult *counted) {
    if (record->sources.count == 0)
        return;
    fputs("<h2>Source", out);
    if (counted)
        html_print(out, " <small>with the counts on dataset %s</small>", counted->name);
    fputs("</h2>\n", out);
    OWNED_ARENA arena = {0};
    Listing listing = {.out = out, .record = record, .findings = findings, .counted = counted};
    listing.diagnostics = diagnostics_parse(record->compiler_output, &arena);
    FOR_EACH (source, record->sources) {
        listing.file = source->file;
        html_print(out, "<section class=\"card listing\"><h3>%s</h3>\n", listing.file);
        print_listing(&listing, source->text);
        fputs("</section>\n", out);
        listing.number++;
    }
}
