// An origin and a trace, as text.
#include "present/console.h"
#include "present/story.h"
#include "present/terminal.h"

#include <string.h>

enum { FEW_VALUES = 6, MANY_VALUES = 64, VALUES_WIDTH = 72 };

static void print_quoted_line(FILE *out, Place place) {
    if (!place.text)
        return;
    console_print(out, STYLE_CYAN, "      %s:%d", place.file, place.line);
    console_print(out, STYLE_DIM, " | ");
    fprintf(out, "%s\n", place.text);
}

// As many to a line as fit, so that none is broken.
static void print_values(FILE *out, Phrases values) {
    size_t used = 0;
    FOR_EACH (value, values) {
        if (used > 0 && used + strlen(*value) > VALUES_WIDTH) {
            fputc('\n', out);
            used = 0;
        }
        console_print(out, STYLE_DIM, "%*s%s", used > 0 ? 2 : 8, "", *value);
        used += strlen(*value) + 2;
    }
    if (used > 0)
        fputc('\n', out);
}

void terminal_origin(FILE *out, const Explanation *explanation, bool in_full) {
    if (!explanation || !explanation->origin)
        return;
    OWNED_ARENA arena = {0};
    console_print(out, STYLE_BOLD, "  %s:\n", story_title(explanation->origin, &arena));
    Story story = story_of_origin(explanation, in_full ? MANY_VALUES : FEW_VALUES, &arena);
    FOR_EACH (statement, story) {
        console_paragraph(out, statement->is_nested ? 6 : 4,
                          statement->is_fault ? STYLE_YELLOW : STYLE_PLAIN, statement->text);
        print_values(out, statement->values);
        print_quoted_line(out, statement->place);
    }
}

static void print_step(FILE *out, const Step *step, const Step *previous, Arena *arena) {
    if (previous && step->number > previous->number + 1)
        console_print(out, STYLE_DIM, "  [%d steps left out]\n",
                      step->number - previous->number - 1);
    if (step->place.file && (!previous || !place_equals(&step->place, &previous->place))) {
        if (step->place.text)
            terminal_source_line(out, step->place);
        else
            console_print(out, STYLE_DIM, "  %s:%d\n", step->place.file, step->place.line);
    }
    StepWords words = story_step(step, arena);
    console_print(out, words.is_fault ? STYLE_YELLOW : STYLE_CYAN, "%13s%s", "", words.text);
    if (*words.note)
        console_print(out, words.is_fault ? STYLE_YELLOW : STYLE_DIM, "  (%s)", words.note);
    fputc('\n', out);
}

void terminal_trace(FILE *out, const Explanation *explanation, const char *dataset) {
    const Trace *trace = explanation ? explanation->trace : NULL;
    if (explanation && explanation->problem) {
        fputc('\n', out);
        console_paragraph(out, 0, STYLE_PLAIN, explanation->problem);
    }
    if (!trace || trace->steps.count == 0)
        return;
    OWNED_ARENA arena = {0};
    console_print(out, STYLE_BOLD, "\nTrace of %s%s%s", story_thread(&trace->thread, &arena),
                  dataset ? ", on dataset " : "", dataset ?: "");
    fputc('\n', out);
    FOR_EACH (step, trace->steps)
        print_step(out, step, step == trace->steps.items ? NULL : step - 1, &arena);
    if (trace->cut_short)
        console_print(out, STYLE_DIM, "  [Its block did more than can be kept. Try less data.]\n");
}
