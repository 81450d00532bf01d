#include "class/term/roster.h"

#include "class/gradebook/worksheet.h"

#include <ctype.h>
#include <iconv.h>
#include <locale.h>
#include <string.h>
#include <strings.h>

enum { MOST_PEOPLE = 20000 };

typedef enum {
    NAME,
    GIVEN_NAME,
    FAMILY_NAME,
    ID,
    IDENTIFIER,
    NUMBER,
    LOGIN,
    EMAIL,
    GITHUB,
    REPOSITORY,
    GROUPS,
    // These only tell whose export it is.
    CANVAS_STUDENT,
    CANVAS_SECTION,
    WORKSHEET_GRADE,
    COLUMN_COUNT
} Column;

static const char *const HEADERS[COLUMN_COUNT] = {
    [NAME] = " student fullname name ",
    [GIVEN_NAME] = " firstname givenname ",
    [FAMILY_NAME] = " lastname surname familyname ",
    [ID] = " id ",
    [IDENTIFIER] = " identifier rosteridentifier ",
    [NUMBER] = " sisuserid idnumber studentid ",
    [LOGIN] = " sisloginid username login ",
    [EMAIL] = " email emailaddress ",
    [GITHUB] = " githubusername ",
    [REPOSITORY] = " studentrepositoryname ",
    [GROUPS] = " group groups groupname ",
    [CANVAS_STUDENT] = " student lastname ",
    [CANVAS_SECTION] = " section ",
    [WORKSHEET_GRADE] = " grade ",
};

static const char KEY_COLUMNS[] = " id sisuserid sisloginid idnumber studentid username login "
                                  "email emailaddress identifier githubusername ";

// Writes one character without its accent, or as it is if it is not Latin. Returns the new end.
static char *write_unaccented(const char *character, size_t length, char *end) {
    enum { LONGEST = 3 }; // as in "ffi"
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), previous = uselocale(utf8);
    iconv_t converter = iconv_open("ASCII//TRANSLIT", "UTF-8");
    char plain[LONGEST + 1] = "", *from = (char *)character, *to = plain;
    size_t unread = length, room = LONGEST;
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    if (unread || strchr(plain, '?'))
        return mempcpy(end, character, length);
    for (const char *c = plain; *c; c++)
        if (isalnum((unsigned char)*c))
            *end++ = (char)tolower((unsigned char)*c);
    return end;
}

// A Mac stores an accent in a folder's name as a character of its own, so accents cannot count.
const char *name_for_comparing(const char *name, Arena *arena) {
    char *letters = arena_allocate(arena, 3 * strlen(name) + 1), *end = letters;
    for (size_t length; *name; name += length) {
        for (length = 1; ((unsigned char)name[length] & 0xc0) == 0x80;)
            length++;
        if (!isascii((unsigned char)*name))
            end = write_unaccented(name, length, end);
        else if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    }
    return letters;
}

static const char *first_filled(const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (*texts[i])
            return texts[i];
    return "";
}

const char *person_id(const Person *person) {
    const char *ids[] = {person->number,    person->login,       person->email,
                         person->canvas_id, person->participant, person->github};
    return first_filled(ids, COUNT_OF(ids));
}

bool person_goes_by(const Person *person, const char *word) {
    const char *ids[] = {person->canvas_id, person->number, person->login,
                         person->email,     person->github, person->repository};
    for (size_t i = 0; *word && i < COUNT_OF(ids); i++)
        if (strcasecmp(ids[i], word) == 0)
            return true;
    const char *addresses[] = {person->email, person->login};
    size_t length = strlen(word);
    for (size_t i = 0; length && i < COUNT_OF(addresses); i++)
        if (strncasecmp(addresses[i], word, length) == 0 && addresses[i][length] == '@')
            return true;
    return false;
}

// One row of the file, with the columns that were found in its header.
typedef struct {
    const Row *row;
    size_t columns[COLUMN_COUNT];
    Arena *arena;
} Reader;

static const char *cell(const Reader *reader, Column column) {
    return table_text(reader->row, reader->columns[column], reader->arena);
}

static const char *id_cell(const Reader *reader, Column column) {
    const char *text = cell(reader, column);
    size_t digits = table_whole_number_length(text);
    return digits ? arena_text(reader->arena, "%.*s", (int)digits, text) : text;
}

static bool has_column(const Reader *reader, Column column) {
    return reader->columns[column] != NO_COLUMN;
}

static void read_name(const Reader *reader, Person *person) {
    Arena *arena = reader->arena;
    const char *given = cell(reader, GIVEN_NAME), *family = cell(reader, FAMILY_NAME);
    person->name = cell(reader, NAME);
    const char *comma = strchr(person->name, ',');
    if (*given && *family) {
        person->name = arena_text(arena, "%s %s", given, family);
    } else if (comma) {
        given = comma + 1;
        family = arena_text(arena, "%.*s", (int)(comma - person->name), person->name);
    } else if (*person->name) {
        family = strrchr(person->name, ' ') ?: "";
        given =
            arena_text(arena, "%.*s", (int)(strlen(person->name) - strlen(family)), person->name);
    } else {
        person->name = *given ? given : family;
    }
    person->given_first = name_for_comparing(arena_text(arena, "%s%s", given, family), arena);
    person->family_first = name_for_comparing(arena_text(arena, "%s%s", family, given), arena);
}

static Person read_person(const Reader *reader) {
    Person person = {
        .canvas_id = "",
        .participant = "",
        .number = id_cell(reader, NUMBER),
        .login = id_cell(reader, LOGIN),
        .email = cell(reader, EMAIL),
        .github = cell(reader, GITHUB),
        .repository = cell(reader, REPOSITORY),
        .groups = cell(reader, GROUPS),
    };
    read_name(reader, &person);
    // Anywhere but in Canvas's export, "ID" is some other number, and would grade a stranger there.
    if (has_column(reader, CANVAS_STUDENT) && has_column(reader, CANVAS_SECTION))
        person.canvas_id = id_cell(reader, ID);
    else if (!*person.number)
        person.number = id_cell(reader, ID);
    const char *identifier = id_cell(reader, IDENTIFIER);
    if (has_column(reader, GITHUB) && !*person.login)
        person.login = identifier; // whatever the instructor gave Classroom
    else if (has_column(reader, WORKSHEET_GRADE))
        person.participant = participant_id(identifier);
    else if (!*person.number)
        person.number = identifier;
    return person;
}

// Canvas's export has rows without ids, such as "Points Possible", and one for its student view.
static bool is_student(const Person *person) {
    return *person_id(person) &&
           !(*person->canvas_id && !*person->number && !strcmp(person->given_first, "teststudent"));
}

static bool is_listed(const Roster *roster, const Person *person) {
    FOR_EACH (other, roster->people)
        if (strcmp(other->name, person->name) == 0 &&
            strcmp(person_id(other), person_id(person)) == 0)
            return true;
    return false;
}

bool roster_read(const char *path, Roster *roster, Failure *failure) {
    const Table *table = &roster->table;
    if (!table_read(path, KEY_COLUMNS, &roster->table, failure))
        return false;
    if (!table->header)
        return fail(failure,
                    "%s is not a roster: it has no column named ID, SIS Login ID, ID number, "
                    "Username, Email address or github_username",
                    path);
    if (table->sheet.count > MOST_PEOPLE)
        return fail(failure, "%s has more than %d rows", path, MOST_PEOPLE);
    Reader reader = {.arena = &roster->arena};
    for (Column column = 0; column < COLUMN_COUNT; column++)
        reader.columns[column] = table_column(table->header, HEADERS[column]);
    while ((reader.row = table_next_row(table, reader.row))) {
        Person person = read_person(&reader);
        if (is_student(&person) && !is_listed(roster, &person))
            *LIST_ADD(&roster->arena, roster->people) = person;
    }
    return roster->people.count || fail(failure, "the roster %s lists nobody", path);
}

void roster_free(Roster *roster) {
    FOR_EACH (student, roster->missing)
        student_free(student);
    table_free(&roster->table);
    arena_free(&roster->arena);
}
