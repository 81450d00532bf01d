#include "class/answers/questions.h"

#include "support/files.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char TITLE[] = "# Answers: ";
static const char INSTRUCTIONS[] =
    "Write each answer under its question, keep the headings, and hand this file in.";

typedef struct {
    const char *text;
    bool is_code; // within a fenced block, where nothing is a heading or an item
} Line;

typedef LIST_OF(Line) Lines;

// Word processors leave no-break spaces, and spaces at the end of a line.
static const char *tidy_line(const char *start, size_t length, Arena *arena) {
    static const char no_break_space[] = "\xC2\xA0";
    OWNED char *line = allocated(strndup(start, length));
    char *end = line;
    for (const char *at = line; *at; at++) {
        bool is_no_break = at[0] == no_break_space[0] && at[1] == no_break_space[1];
        at += is_no_break;
        *end++ = (char)(is_no_break ? ' ' : *at);
    }
    while (end > line && isblank((unsigned char)end[-1]))
        end--;
    return arena_text(arena, "%.*s", (int)(end - line), line);
}

// Without a byte order mark, with any kind of line ending, and fit to be shown.
static Lines split_lines(const char *text, Arena *arena) {
    Lines lines = {0};
    size_t opening = 0; // the line after the fence that is open, or 0
    for (const char *at = text_skip_bom(text); *at;) {
        size_t length = strcspn(at, "\r\n");
        const char *line = tidy_line(at, length, arena);
        *LIST_ADD(arena, lines) = (Line){.text = line};
        at += length + (text_starts_with(at + length, "\r\n") ? 2 : at[length] != '\0');
        // A fence that is never closed must not swallow the answers after it.
        const char *start = line + strspn(line, " ");
        if (!text_starts_with(start, "```") || strchr(start + strspn(start, "`"), '`'))
            continue;
        for (size_t i = opening; opening && i < lines.count; i++)
            lines.items[i].is_code = true;
        opening = opening ? 0 : lines.count;
    }
    return lines;
}

// The lines as one text, without blank ones around it. Empties the list.
static const char *take_text(Strings *lines, Arena *arena) {
    OWNED char *text = strings_join(lines, "\n");
    strings_free(lines);
    const char *start = text + strspn(text, " \t\n");
    size_t length = strlen(start);
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    return arena_text(arena, "%.*s", (int)length, start);
}

// The number of an item such as "2. Why?", or 0. `rest` is then what follows the number.
static size_t item_number(const Line *line, const char **rest) {
    char *end;
    size_t number = strtoul(line->text, &end, 10);
    if (line->is_code || !isdigit((unsigned char)line->text[0]) || (*end != '.' && *end != ')') ||
        isdigit((unsigned char)end[1]))
        return 0;
    *rest = end + 1 + strspn(end + 1, " \t");
    return number;
}

// The words of a heading, or NULL for another line.
static const char *heading_text(const Line *line) {
    const char *start = line->text + strspn(line->text, " ");
    return *start == '#' && !line->is_code ? start + strspn(start, "# \t") : NULL;
}

Names questions_read(const Assignment *assignment, Arena *arena) {
    Names questions = {0};
    OWNED char *handout = assignment->handout
                              ? file_read(assignment->handout, LARGEST_HANDOUT, NULL, &(Failure){0})
                              : NULL;
    OWNED_ARENA scratch = {0};
    OWNED_STRINGS item = {0};
    Lines lines = split_lines(handout ?: "", &scratch);
    bool in_section = false, after_blank = false;
    size_t indent = 0;
    FOR_EACH (line, lines) {
        const char *heading = heading_text(line), *rest = NULL;
        size_t spaces = strspn(line->text, " \t");
        bool is_blank = !line->text[spaces];
        bool starts_item = in_section && item_number(line, &rest);
        bool ends_item = heading || starts_item || (after_blank && !is_blank && !spaces);
        if (ends_item && item.count)
            *LIST_ADD(arena, questions) = take_text(&item, arena);
        if (heading) {
            in_section = text_matches(heading, "^[Qq]uestions[ :#]*$");
        } else if (starts_item) {
            indent = (size_t)(rest - line->text);
            strings_add(&item, "%s", rest);
        } else if (item.count) {
            strings_add(&item, "%s", line->text + (spaces < indent ? spaces : indent));
        }
        after_blank = is_blank;
    }
    if (item.count)
        *LIST_ADD(arena, questions) = take_text(&item, arena);
    return questions;
}

char *questions_answer_form(const Assignment *assignment, const Names *questions) {
    OWNED_ARENA arena = {0};
    OWNED_STRINGS form = {0};
    strings_add(&form, "%s%s\n\n%s\n", TITLE, assignment->title, INSTRUCTIONS);
    for (size_t i = 0; i < questions->count; i++) {
        strings_add(&form, "\n## Question %zu\n\n", i + 1);
        Lines lines = split_lines(questions->items[i], &arena);
        FOR_EACH (line, lines)
            strings_add(&form, ">%s%s\n", *line->text ? " " : "", line->text);
        strings_add(&form, "\n\n");
    }
    return strings_join(&form, "");
}

// The ways to say which question an answer is for, from the least certain to the most.
typedef enum {
    LABEL_NONE,
    LABEL_ITEM,           // "2. ..."
    LABEL_WORD,           // "Q2: ..." or "**Question 2**"
    LABEL_NUMBER_HEADING, // "### 2."
    LABEL_WORD_HEADING,   // "## Question 2" or "# Q2: ..."
} LabelKind;

typedef struct {
    LabelKind kind;
    size_t number;
    const char *rest; // of the line
} Label;

static const char *skip_label_word(const char *text) {
    static const char *const words[] = {"question", "answer", "q"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncasecmp(text, words[i], strlen(words[i])) == 0)
            return text + strlen(words[i]) + strspn(text + strlen(words[i]), " ");
    return text;
}

static Label read_label(const Line *line) {
    Label label = {.kind = LABEL_ITEM};
    label.number = item_number(line, &label.rest);
    if (label.number)
        return label;
    const char *heading = heading_text(line), *start = heading ?: line->text;
    start += strspn(start, "*");
    const char *digits = skip_label_word(start);
    if (line->is_code || !isdigit((unsigned char)*digits))
        return (Label){.kind = LABEL_NONE};
    char *end;
    label.number = strtoul(digits, &end, 10);
    label.rest = end + strspn(end, ".):#* \t");
    bool has_word = digits > start;
    if (heading)
        label.kind = has_word ? LABEL_WORD_HEADING : LABEL_NUMBER_HEADING;
    else // "Question 2 was harder" is a sentence
        label.kind = has_word && (!*end || strchr(".):*", *end)) ? LABEL_WORD : LABEL_NONE;
    return label;
}

// For each question, the most certain kind of label that the file has for it. Any lesser one is
// part of an answer, and so are all list items in a file that has better labels.
static LabelKind *choose_label_kinds(const Lines *lines, size_t questions, Arena *arena) {
    LabelKind *kinds = arena_allocate(arena, (questions + 1) * sizeof *kinds);
    bool is_list = true;
    FOR_EACH (line, *lines) {
        Label label = read_label(line);
        if (label.kind > LABEL_ITEM && label.number >= 1 && label.number <= questions) {
            is_list = false;
            if (label.kind > kinds[label.number])
                kinds[label.number] = label.kind;
        }
    }
    for (size_t number = 1; is_list && number <= questions; number++)
        kinds[number] = LABEL_ITEM;
    return kinds;
}

// A line that the form came with. `question` is the one that it stands under, or NULL.
static bool is_from_form(const Line *line, const char *question) {
    if (!question)
        return text_starts_with(line->text, TITLE) || text_starts_with(line->text, INSTRUCTIONS);
    return line->text[0] == '>' && strstr(question, line->text + strspn(line->text, "> "));
}

Names answers_parse(const char *text, const Names *questions, Arena *arena) {
    OWNED_ARENA scratch = {0};
    Lines lines = split_lines(text, &scratch);
    const LabelKind *kinds = choose_label_kinds(&lines, questions->count, &scratch);
    Strings *parts = arena_allocate(&scratch, (questions->count + 1) * sizeof(Strings));
    size_t current = 0;
    bool in_quoted_question = true;
    FOR_EACH (line, lines) {
        Label label = read_label(line);
        bool starts_answer = label.kind != LABEL_NONE && label.number <= questions->count &&
                             label.kind == kinds[label.number];
        // In a list, a lower number belongs to a list within an answer.
        if (starts_answer && (label.kind != LABEL_ITEM || label.number > current)) {
            current = label.number;
            in_quoted_question = true;
            strings_add(&parts[current], "%s", label.rest);
        } else if (!in_quoted_question ||
                   !is_from_form(line, current ? questions->items[current - 1] : NULL)) {
            in_quoted_question &= !current || !*line->text;
            strings_add(&parts[current], "%s", line->text);
        }
    }
    Names answers = {0};
    for (size_t i = 0; i <= questions->count; i++)
        *LIST_ADD(arena, answers) = take_text(&parts[i], arena);
    return answers;
}
