#include "class/gradebook/moodle_match.h"

#include "class/term/roster.h"

#include <string.h>
#include <strings.h>

// A row that is somebody's, with its names normalised.
typedef struct {
    size_t index;
    const Row *row;
    const char *id;
    const char *name;
    const char *identifier; // "Participant 123"
    const char *group;      // "" until the column is known
    LIST_OF(Grade *) claims;
} Participant;

typedef LIST_OF(Participant *) Participants;

typedef struct {
    const Worksheet *worksheet;
    Gradebook *book;
    Arena *arena;
    LIST_OF(Participant) rows;
    size_t group_column;
    bool numbers_are_participants; // so an id needs no name to bear it out
} Matcher;

// Of what Moodle leaves out of a file's name, if it starts here. Markup is escaped first, so that
// "R&D" comes out as "Ramp;D".
static size_t dropped_length(const char *at) {
    static const char *const escapes[] = {"amp;", "lt;", "gt;", "quot;"};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (text_starts_with(at, escapes[i]))
            return strlen(escapes[i]);
    return strchr("&<>\"`|':\\/*?", *at) != NULL;
}

// The same for a name in the worksheet and in a folder, where Moodle also made each "_" a space.
static const char *normalise(Arena *arena, const char *name) {
    char *normal = arena_allocate(arena, strlen(name) + 1), *end = normal;
    bool after_space = false;
    while (*name) {
        if (dropped_length(name)) {
            name += dropped_length(name);
        } else if (strchr(" _\t\r\n", *name)) {
            after_space = end > normal;
            name++;
        } else {
            if (after_space)
                *end++ = ' ';
            after_space = false;
            *end++ = *name++;
        }
    }
    return normal;
}

static void list_rows(Matcher *matcher) {
    const Worksheet *worksheet = matcher->worksheet;
    for (size_t i = worksheet->header + 1; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        if (*worksheet_participant(worksheet, row))
            *LIST_ADD(matcher->arena, matcher->rows) = (Participant){
                .index = i,
                .row = row,
                .id = worksheet_participant(worksheet, row),
                .name = normalise(matcher->arena, sheet_value(row, worksheet->name)),
                .identifier = normalise(matcher->arena, sheet_value(row, worksheet->identifier)),
                .group = "",
            };
    }
}

static size_t count_words(const char *name) {
    size_t count = *name != '\0';
    for (; (name = strchr(name, ' ')); name++)
        count++;
    return count;
}

static size_t count_shared_words(const char *name, const char *other) {
    OWNED char *padded = text_format(" %s ", other);
    size_t count = 0;
    for (const char *word = name; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        OWNED char *wanted = text_format(" %.*s ", length, word);
        count += strcasestr(padded, wanted) != NULL;
        word += length;
    }
    return count;
}

// Whether the folder has the row's name, or under blind marking the word for "participant". In
// older releases a team's work comes once for each member, with "TEAM-" before that.
static bool bears_out(const Participant *participant, const char *folder_name) {
    const char *own = strrchr(folder_name, '-') ? strrchr(folder_name, '-') + 1 : folder_name;
    size_t length = strlen(own);
    if (length && strncmp(participant->identifier, own, length) == 0) {
        const char *rest = participant->identifier + length;
        if (strcmp(rest + (*rest == ' '), participant->id) == 0)
            return true;
    }
    OWNED char *after_team = text_format("-%s", participant->name);
    if (*participant->name &&
        (strcmp(folder_name, participant->name) == 0 || text_ends_with(folder_name, after_team)))
        return true;
    // "Lee Ann" is "Ann B. Lee", but one word could be anybody's.
    size_t words = count_words(folder_name);
    return words > 1 && count_shared_words(folder_name, participant->name) == words;
}

static size_t count_moodle_folders(const Gradebook *book) {
    size_t count = 0;
    FOR_EACH (grade, book->grades)
        count += grade->student->origin == FROM_MOODLE;
    return count;
}

// Those whose number is the id of somebody with a like name.
static size_t count_own_folders(Matcher *matcher) {
    size_t count = 0;
    FOR_EACH (grade, matcher->book->grades) {
        if (grade->student->origin != FROM_MOODLE)
            continue;
        const char *name = normalise(matcher->arena, grade->student->written_name);
        FOR_EACH (row, matcher->rows)
            count += strcmp(row->id, grade->student->id) == 0 &&
                     (bears_out(row, name) || count_shared_words(name, row->name) > 0);
    }
    return count;
}

static void use_group_column(Matcher *matcher, size_t column) {
    matcher->group_column = column;
    FOR_EACH (row, matcher->rows)
        row->group = normalise(matcher->arena, sheet_value(row->row, column));
}

static Participants find_members(const Matcher *matcher, const char *team) {
    Participants members = {0};
    FOR_EACH (row, matcher->rows)
        if (*team && strcmp(row->group, team) == 0)
            *LIST_ADD(matcher->arena, members) = row;
    return members;
}

static size_t count_team_folders(Matcher *matcher) {
    size_t count = 0;
    FOR_EACH (grade, matcher->book->grades)
        if (grade->student->origin == FROM_MOODLE)
            count += find_members(matcher, normalise(matcher->arena, grade->student->written_name))
                         .count > 0;
    return count;
}

// A workflow's state comes between the maximum and "can be changed". Without one, the next column
// is already the time of submission, which is "-" or has digits.
static bool has_marking_workflow(const Matcher *matcher) {
    FOR_EACH (row, matcher->rows) {
        const char *cell = sheet_value(row->row, matcher->worksheet->maximum + 2);
        if (!*cell || strpbrk(cell, "-0123456789"))
            return false;
    }
    return true;
}

// Without its header, the Group column is the one before the grade, or before the marker, that
// names more folders than the students' own ids and names account for.
static void find_translated_groups(Matcher *matcher) {
    size_t grade = matcher->worksheet->grade, own_folders = count_own_folders(matcher);
    for (size_t column = grade > 3 ? grade - 2 : 2; column < grade; column++) {
        use_group_column(matcher, column);
        size_t team_folders = count_team_folders(matcher);
        // Markers can be students. A column that may be theirs has to name several folders, in a
        // download where no folder looks like a student's.
        bool may_be_marker = column == grade - 1 && has_marking_workflow(matcher);
        if (may_be_marker ? team_folders > 1 && !own_folders : team_folders > own_folders)
            return;
    }
    use_group_column(matcher, NO_COLUMN);
    matcher->numbers_are_participants = 2 * own_folders > count_moodle_folders(matcher->book);
}

static void find_groups(Matcher *matcher) {
    if (matcher->worksheet->is_translated) {
        find_translated_groups(matcher);
        return;
    }
    use_group_column(matcher, matcher->worksheet->group);
    bool has_groups = false, has_names = false;
    FOR_EACH (row, matcher->rows) {
        has_groups |= *row->group != '\0';
        has_names |= *row->name != '\0';
    }
    // If no name agrees, this is a team's download beside a worksheet without the groups.
    matcher->numbers_are_participants =
        !has_groups && (!has_names || count_own_folders(matcher) > 0);
}

// "Team_1" and "Team 1" are two teams whose folders cannot be told apart.
static bool is_one_team(const Matcher *matcher, Participants members) {
    FOR_EACH (member, members)
        if (strcmp(sheet_value((*member)->row, matcher->group_column),
                   sheet_value(members.items[0]->row, matcher->group_column)) != 0)
            return false;
    return true;
}

static Participants match_folder(const Matcher *matcher, const Student *student, const char **why) {
    const char *name = normalise(matcher->arena, student->written_name);
    Participants own = {0}, members = find_members(matcher, name);
    FOR_EACH (row, matcher->rows)
        if (strcmp(row->id, student->id) == 0 &&
            (matcher->numbers_are_participants || bears_out(row, name)))
            *LIST_ADD(matcher->arena, own) = row;
    if (!members.count) {
        *why = matcher->numbers_are_participants
                   ? "no participant has that id"
                   : "no team has that name, and no student that name and id";
        return own;
    }
    if (own.count && strcmp(own.items[0]->group, name) != 0)
        *why = "it could be a student's or a team's";
    else if (!is_one_team(matcher, members))
        *why = "several teams have such a name";
    else
        return members;
    return (Participants){0};
}

// The name, address, login and ID number come first. Later columns hold other people's names.
static bool identifies_student(const Worksheet *worksheet, size_t column) {
    if (column == worksheet->identifier || column == worksheet->group)
        return false;
    if (worksheet->is_translated)
        return column + 1 < worksheet->grade;
    const char *header = sheet_value(&worksheet->sheet.rows[worksheet->header], column);
    return column == worksheet->name || (column < worksheet->grade && column < worksheet->status &&
                                         !strcasestr(header, "marker"));
}

static Participants find_rows_with(const Matcher *matcher, const char *word) {
    Participants rows = {0};
    size_t length = strlen(word);
    FOR_EACH (row, matcher->rows)
        for (size_t column = 0; column < row->row->count; column++) {
            const char *cell = sheet_value(row->row, column);
            if (length && strncasecmp(cell, word, length) == 0 &&
                (!cell[length] || cell[length] == '@') && column != matcher->group_column &&
                identifies_student(matcher->worksheet, column)) {
                *LIST_ADD(matcher->arena, rows) = row;
                break;
            }
        }
    return rows;
}

// A plain file may be named after the student, their login or their address. The roster may
// know the others of these.
static Participants match_file(const Matcher *matcher, const Student *student, const char **why) {
    const Person *person = student->person;
    Participants rows = {0};
    FOR_EACH (row, matcher->rows)
        if (person && strcmp(row->id, person->participant) == 0 &&
            strcmp(sheet_value(row->row, matcher->worksheet->name), person->name) == 0)
            *LIST_ADD(matcher->arena, rows) = row;
    const char *words[] = {person ? person->email : "", person ? person->login : "",
                           person ? person->number : "", student->written_name};
    for (size_t i = 0; i < COUNT_OF(words) && !rows.count; i++)
        rows = find_rows_with(matcher, words[i]);
    *why =
        rows.count ? "several students have that name" : "nobody has that name, login or address";
    return rows.count == 1 ? rows : (Participants){0};
}

static void claim_rows(Matcher *matcher, Grade *grade) {
    const Student *student = grade->student;
    const char *why = "the file came from Canvas";
    Participants rows = {0};
    if (student->origin == FROM_MOODLE)
        rows = match_folder(matcher, student, &why);
    else if (!origin_is_canvas(student->origin))
        rows = match_file(matcher, student, &why);
    FOR_EACH (row, rows)
        *LIST_ADD(matcher->arena, (*row)->claims) = grade;
    if (!rows.count)
        gradebook_note(matcher->book, NOTICE_NOT_IN_MOODLE, grade,
                       " matches no single row of the worksheet: %s", why);
}

static void note_rivals(const Matcher *matcher, const Participant *row) {
    OWNED char *whose = worksheet_describe_row(matcher->worksheet, row->row);
    for (size_t i = 0; i < row->claims.count; i++)
        gradebook_note(matcher->book, NOTICE_NOT_IN_MOODLE, row->claims.items[i],
                       " belongs to %s, and so does %s", whose,
                       row->claims.items[i == 0]->student->label);
}

MoodleMatch moodle_match(const Worksheet *worksheet, Gradebook *book) {
    OWNED_ARENA arena = {0};
    Matcher matcher = {.worksheet = worksheet, .book = book, .arena = &arena};
    list_rows(&matcher);
    find_groups(&matcher);
    FOR_EACH (grade, book->grades)
        if (!grade->student->is_missing || grade->adjustment.has_score || grade->adjustment.comment)
            claim_rows(&matcher, grade);
    Grade **by_row = arena_allocate(&book->arena, worksheet->sheet.count * sizeof(Grade *));
    FOR_EACH (row, matcher.rows)
        if (row->claims.count == 1)
            by_row[row->index] = row->claims.items[0];
        else
            note_rivals(&matcher, row);
    return (MoodleMatch){by_row, matcher.group_column};
}
