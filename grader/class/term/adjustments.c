#include "class/term/adjustments.h"

#include "class/term/roster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const char ADJUSTMENTS_FILE[] = "adjustments.csv";

typedef enum { ID, SCORE, ADD, COMMENT, DUE, FILE_NAME, SUBMITTED, COLUMN_COUNT } Column;

static const char *const HEADERS[COLUMN_COUNT] = {
    [ID] = " id ",
    [SCORE] = " score ",
    [ADD] = " add ",
    [COMMENT] = " comment comments ",
    [DUE] = " due ",
    [FILE_NAME] = " file ",
    [SUBMITTED] = " submitted ",
};

typedef struct {
    Table table;
    size_t columns[COLUMN_COUNT];
    Students students;
    double max_score;
    const char *zone;
    Adjustments *adjustments;
    Failure *failure;
} Reader;

bool points_parse(const char *text, double max_score, double *points) {
    static const char minus_sign[] = "\u2212";
    OWNED char *number = text_starts_with(text, minus_sign)
                             ? text_format("-%s", text + strlen(minus_sign))
                             : text_copy(text);
    // "1,000" is a thousand in one country and one in the next.
    if (strchr(number, '\n') || text_matches(number, "^[-+]?[1-9][0-9]{0,2},[0-9]{3}$") ||
        !text_matches(number, "^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)? ?%?$"))
        return false;
    char *comma = strchr(number, ',');
    if (comma)
        *comma = '.';
    *points = strtod(number, NULL);
    if (strchr(number, '%'))
        *points = *points * max_score / 100;
    return fabs(*points) <= 1e6;
}

typedef bool IsNamed(const Student *student, const char *id);

static bool is_own_id(const Student *student, const char *id) {
    return strcmp(student->id, id) == 0;
}

static bool is_other_name(const Student *student, const char *id) {
    return strcasecmp(student->id, id) == 0 || strcasecmp(student->key, id) == 0 ||
           (student->person && person_goes_by(student->person, id));
}

static bool is_id_as_number(const Student *student, const char *id) {
    return table_is_same_number(student->id, id) ||
           (student->person && table_is_same_number(student->person->number, id));
}

static Adjustment *find_student(const Reader *reader, const char *id) {
    IsNamed *const ways[] = {is_own_id, is_other_name, is_id_as_number};
    Student **students = reader->students.items;
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        Student **found = NULL;
        FOR_EACH (student, reader->students) {
            if (!ways[way](*student, id))
                continue;
            if (found) {
                fail(reader->failure, "the id '%s' could be %s or %s: write one of those", id,
                     (*found)->key, (*student)->key);
                return NULL;
            }
            found = student;
        }
        if (found)
            return &reader->adjustments->by_student[found - students];
    }
    fail(reader->failure,
         "nobody has the id '%s': take it from grades.csv. That has one id for a team, and lists "
         "those who handed in nothing only with --roster",
         id);
    return NULL;
}

static bool read_points(const Reader *reader, const char *text, const char *column,
                        double *points) {
    return points_parse(text, reader->max_score, points) ||
           fail(reader->failure, "%s is '%s': write a plain number, such as 2.5", column, text);
}

static bool refuse_second(const Reader *reader, const char *column) {
    return fail(reader->failure, "an earlier row gives this student another %s", column);
}

static bool read_score(const Reader *reader, const char *text, Adjustment *adjustment) {
    double score = 0;
    if (!read_points(reader, text, "score", &score))
        return false;
    if (score < 0)
        return fail(reader->failure, "score is %s: to take points off, put that under add", text);
    if (adjustment->has_score && adjustment->score != score)
        return refuse_second(reader, "score");
    adjustment->has_score = true;
    adjustment->score = score;
    return true;
}

static bool read_time(const Reader *reader, const char *text, Column column, CourseTime *time) {
    CourseTime earlier = *time;
    if (column == DUE ? !course_deadline_parse(text, reader->zone, time, reader->failure)
                      : !course_time_parse(text, reader->zone, time, reader->failure))
        return false;
    return !earlier || earlier == *time || refuse_second(reader, "time");
}

static bool read_cell(const Reader *reader, Column column, const char *text,
                      Adjustment *adjustment) {
    double add = 0;
    switch (column) {
    case SCORE:
        return read_score(reader, text, adjustment);
    case ADD:
        if (!read_points(reader, text, "add", &add))
            return false;
        adjustment->add += add;
        return true;
    case COMMENT:
        adjustment->comment = adjustment->comment ? arena_text(&reader->adjustments->arena,
                                                               "%s\n%s", adjustment->comment, text)
                                                  : text;
        return true;
    case FILE_NAME:
        text += text_starts_with(text, "./") ? 2 : 0;
        if (adjustment->file && strcmp(adjustment->file, text) != 0)
            return refuse_second(reader, "file");
        adjustment->file = text;
        return true;
    default:
        return read_time(reader, text, column,
                         column == DUE ? &adjustment->due : &adjustment->submitted);
    }
}

static bool read_row(const Reader *reader, const Row *row) {
    Arena *arena = &reader->adjustments->arena;
    const char *id = table_text(row, reader->columns[ID], arena);
    Adjustment *adjustment = *id ? find_student(reader, id) : NULL;
    if (!adjustment && sheet_value(row, 0)[0] == '#')
        return true;
    if (!adjustment)
        return *id ? false : fail(reader->failure, "the row has no id");
    for (size_t column = reader->table.header->count; column < row->count; column++)
        if (*sheet_value(row, column))
            return fail(reader->failure,
                        "'%s' is under no header: put quotes around a cell that holds a '%c'",
                        sheet_value(row, column), reader->table.sheet.separator);
    for (Column column = SCORE; column < COLUMN_COUNT; column++) {
        const char *text = table_text(row, reader->columns[column], arena);
        if (*text && !read_cell(reader, column, text, adjustment))
            return false;
    }
    return true;
}

static bool find_columns(Reader *reader) {
    const Row *header = reader->table.header;
    size_t known = 0;
    for (Column column = ID; column < COLUMN_COUNT; column++)
        reader->columns[column] = header ? table_column(header, HEADERS[column]) : NO_COLUMN;
    for (size_t i = 0; header && i < header->count; i++) {
        const char *name = sheet_value(header, i);
        Column column = ID;
        while (column < COLUMN_COUNT && !table_header_is(name, HEADERS[column]))
            column++;
        if (column < COLUMN_COUNT && reader->columns[column] != i)
            return fail(reader->failure, "two columns are named %s", name);
        known += column < COLUMN_COUNT;
        if (column == COLUMN_COUNT && *name && !table_header_is(name, " name "))
            strings_add(&reader->adjustments->unread,
                        "The column '%s' is none of score, add, comment, due, submitted and file",
                        name);
    }
    return known > 1 || fail(reader->failure, "it needs a header with id, and any of score, add, "
                                              "comment, due, submitted and file");
}

// A spreadsheet may have saved the file as adjustments.xlsx, or as "Adjustments - Sheet1.csv".
// Gives the name of such a file that has changed since `time`, or NULL.
static char *find_lookalike(const char *folder, time_t time) {
    OWNED_STRINGS names = {0};
    folder_list(folder, &names, &(Failure){0});
    FOR_EACH (name, names) {
        OWNED char *path = path_join(folder, *name);
        struct stat facts;
        if (text_matches(*name, "^[Aa]djustments?.*\\.(csv|tsv|txt|xlsx?|ods|numbers)$") &&
            strcmp(*name, ADJUSTMENTS_FILE) != 0 && stat(path, &facts) == 0 &&
            facts.st_mtime > time)
            return text_copy(*name);
    }
    return NULL;
}

bool adjustments_read(const char *folder, Students students, double max_score, const char *zone,
                      Adjustments *adjustments, Failure *failure) {
    OWNED char *path = path_join(folder, ADJUSTMENTS_FILE);
    struct stat facts;
    adjustments->by_student =
        arena_allocate(&adjustments->arena, students.count * sizeof(Adjustment));
    bool exists = lstat(path, &facts) == 0;
    OWNED char *other = find_lookalike(folder, exists ? facts.st_mtime : 0);
    // Grades without the instructor's decisions must not look finished.
    if (other && !exists)
        return fail(failure,
                    "wb reads adjustments.csv, and not %s/%s: save it as CSV under that very "
                    "name, or move it away",
                    folder, other);
    if (other)
        strings_add(&adjustments->unread, "%s is newer than adjustments.csv, and is not read",
                    other);
    if (!exists || !facts.st_size)
        return true;
    OWNED_TABLE table = {0};
    if (!table_read(path, HEADERS[ID], &table, failure))
        return false;
    Reader reader = {table, {0}, students, max_score, zone, adjustments, failure};
    if (!find_columns(&reader))
        return fail_within(failure, "%s", path);
    for (const Row *row = NULL; (row = table_next_row(&table, row));)
        if (!read_row(&reader, row))
            return fail_within(failure, "%s:%d", path, row->line);
    return true;
}

void adjustments_free(Adjustments *adjustments) {
    strings_free(&adjustments->unread);
    arena_free(&adjustments->arena);
}
