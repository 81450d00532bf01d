#include "class/similar/pair_page.h"

#include "present/highlight.h"
#include "present/html.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SOURCE = 4 << 20, MOST_LINES = 5000, LONGEST_LINE = 1000, HUE_STEP = 137 };

static const char STYLE[] =
    "<style>"
    "main{max-width:1700px;height:100vh;display:flex;flex-direction:column;padding:18px 20px 6px}"
    ".sides{flex:1;min-height:0;display:grid;grid-template:auto 1fr/1fr 1fr;gap:0 12px;"
    "grid-auto-flow:column}"
    ".sides h2{margin-top:14px}.sides .listing{overflow:auto}"
    "a.line{color:inherit;text-decoration:none;background:hsl(var(--hue) 80% 55%/.17);"
    "box-shadow:inset 4px 0 hsl(var(--hue) 70% 50%)}"
    ".line:not(a) code{opacity:.65}"
    "</style>\n";

// One of the page's two columns.
typedef struct {
    const ComparedProgram *program;
    const Runs *runs;
    int number; // 0 on the left, and 1 on the right
} Side;

static TokenSpan span_on(const Side *side, const Run *run) {
    return side->number ? run->there : run->here;
}

// For each line of a file, the passage that it is in, counted from 1, or else 0.
static int *find_passages(const Side *side, int file) {
    int *passages = allocated(calloc(MOST_LINES + 1, sizeof(int)));
    for (size_t i = 0; i < side->runs->count; i++) {
        TokenSpan span = span_on(side, &side->runs->items[i]);
        for (size_t at = span.first; at < span.end; at++) {
            const Token *token = &side->program->tokens.items[at];
            if (token->file == file && token->line <= MOST_LINES && !passages[token->line])
                passages[token->line] = (int)i + 1;
        }
    }
    return passages;
}

// The line on which a passage starts in the other program, as that line's id.
static char *counterpart_id(const Side *other, int passage) {
    TokenSpan span = span_on(other, &other->runs->items[passage - 1]);
    const Token *first = &other->program->tokens.items[span.first];
    return text_format("s%d-%d-%d", other->number, first->file, first->line);
}

static void print_file(FILE *out, const Side *side, const Side *other, int file) {
    const ComparedFile *source = &side->program->files.items[file];
    OWNED char *text = file_read(source->path, LARGEST_SOURCE, NULL, &(Failure){0});
    OWNED char *name = text_printable(source->name, strlen(source->name));
    OWNED int *passages = find_passages(side, file);
    html_print(out, "<h3>%s</h3>\n", name);
    bool in_comment = false;
    char *rest = text;
    for (int number = 1; rest && *rest && number <= MOST_LINES; number++) {
        char *raw = strsep(&rest, "\n");
        raw[strcspn(raw, "\r")] = '\0';
        OWNED char *line = text_printable(raw, strnlen(raw, LONGEST_LINE));
        int passage = passages[number];
        OWNED char *target = passage ? counterpart_id(other, passage) : NULL;
        if (passage)
            html_print(out, "<a href=\"#%s\" style=\"--hue:%d\"", target, passage * HUE_STEP % 360);
        else
            fputs("<div", out);
        html_print(out, " class=\"line\" id=\"s%d-%d-%d\"><i>%d</i><code>", side->number, file,
                   number, number);
        highlight_line(out, line, &in_comment);
        fputs(passage ? "</code></a>\n" : "</code></div>\n", out);
    }
    if (rest && *rest)
        fputs("<p class=\"line quiet\">The rest is not shown.</p>\n", out);
}

char *pair_page_html(const Comparison *comparison, const SimilarPair *pair,
                     const char *const names[2]) {
    char *page = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&page, &size));
    OWNED char *title = text_format("%s and %s", names[0], names[1]);
    html_begin(out, title, false);
    fputs(STYLE, out);
    html_print(out,
               "<main>\n<h1>%s</h1>\n<p>They share %d tokens beyond the skeleton, which is %d%% of "
               "the shorter one's own work. Click a coloured passage to find its match. Pale lines "
               "differ, or were not compared. This page is for the instructor only. "
               "<a href=\"../../index.html#similar\">All pairs</a></p>\n"
               "<div class=\"sides\">\n",
               title, (int)pair->tokens, pair->percent);
    const Side sides[] = {{&comparison->programs[pair->first], &pair->runs, 0},
                          {&comparison->programs[pair->second], &pair->runs, 1}};
    for (int i = 0; i < 2; i++) {
        html_print(out, "<h2>%s</h2>\n<div class=\"card listing\">\n", names[i]);
        for (size_t file = 0; file < sides[i].program->files.count; file++)
            print_file(out, &sides[i], &sides[1 - i], (int)file);
        fputs("</div>\n", out);
    }
    fputs("</div>\n</main>\n", out);
    html_end(out);
    return allocated(fclose(out) == 0 ? page : NULL);
}
