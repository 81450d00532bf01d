// The page's origin and trace.
#include "present/html.h"
#include "present/page_parts.h"
#include "present/story.h"

enum { MOST_VALUES = 32 };

static void print_story(FILE *out, const Record *record, const Explanation *explanation,
                        Arena *arena) {
    Story story = story_of_origin(explanation, MOST_VALUES, arena);
    FOR_EACH (statement, story) {
        html_print(out, "<div class=\"statement%s%s\"><p>", statement->is_nested ? " nested" : "",
                   statement->is_fault ? " bad" : "");
        page_text_with_names(out, statement->text);
        fputs("</p>", out);
        fputs("<p class=\"values\">", out);
        FOR_EACH (value, statement->values)
            html_print(out, "<span>%s</span> ", *value);
        fputs("</p>", out);
        if (statement->place.text)
            page_place(out, record, &statement->place);
        fputs("</div>\n", out);
    }
}

static void print_footprints(FILE *out, const CaseResult *result, Arena *arena) {
    if (result->footprints.count == 0)
        return;
    fputs("<h4>What was touched by ", out);
    page_text_with_names(out, story_thread(&result->explanation->trace->thread, arena));
    fputs("</h4>\n<div class=\"pictures footprints\">\n", out);
    FOR_EACH (picture, result->footprints)
        page_picture(out, picture, NULL);
    fputs("</div>\n", out);
    page_legend(out, &result->footprints.items[0]);
}

static void print_steps(FILE *out, const Record *record, const Trace *trace, Arena *arena) {
    if (trace->steps.count == 0)
        return;
    fputs("<h4>Its steps</h4>\n<div class=\"steps\">\n", out);
    FOR_EACH (step, trace->steps) {
        const Step *previous = step == trace->steps.items ? NULL : step - 1;
        if (previous && step->number > previous->number + 1)
            html_print(out, "<p class=\"quiet\">%d steps are left out.</p>\n",
                       step->number - previous->number - 1);
        if (step->place.file && (!previous || !place_equals(&step->place, &previous->place)))
            page_place(out, record, &step->place);
        StepWords words = story_step(step, arena);
        html_print(out, "<p class=\"step%s\">", words.is_fault ? " bad" : "");
        page_text_with_names(out, words.text);
        html_print(out, " <small>%s</small></p>\n", words.note);
    }
    if (trace->cut_short)
        fputs("<p class=\"quiet\">Its block did more than can be kept.</p>\n", out);
    fputs("</div>\n", out);
}

static void print_junk(FILE *out, const Record *record, const CaseResult *result) {
    OWNED_ARENA arena = {0};
    const ValueOrigin *origin = result->junk_explanation->origin;
    html_print(out,
               "<h2>Unwritten memory reaches the answer <small>at %s, on dataset %s</small></h2>\n",
               shape_position(origin->answer, origin->index, &arena), result->name);
    fputs("<section class=\"card explanation\">\n", out);
    print_story(out, record, result->junk_explanation, &arena);
    fputs("</section>\n", out);
}

static void print_shown_case(FILE *out, const Record *record) {
    const CaseResult *result = record->shown;
    if (!result || !result->explanation)
        return;
    OWNED_ARENA arena = {0};
    const Explanation *explanation = result->explanation;
    html_print(out, "<h2 id=\"origin\">%s <small>on dataset %s%s%s</small></h2>\n",
               explanation->origin ? story_title(explanation->origin, &arena) : "A closer look",
               result->name, *result->label ? ", " : "", result->label);
    fputs("<section class=\"card explanation\">\n", out);
    if (explanation->origin)
        print_story(out, record, explanation, &arena);
    if (explanation->problem) {
        fputs("<p class=\"statement\">", out);
        page_text_with_names(out, explanation->problem);
        fputs("</p>\n", out);
    }
    print_footprints(out, result, &arena);
    if (explanation->trace)
        print_steps(out, record, explanation->trace, &arena);
    fputs("</section>\n", out);
}

void page_explanation(FILE *out, const Record *record) {
    FOR_EACH (result, record->cases)
        if (result->junk_explanation)
            print_junk(out, record, result);
    print_shown_case(out, record);
}
