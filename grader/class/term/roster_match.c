// Which person on the roster each submission belongs to. A match must be the only one.
#include "class/term/roster.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// What a submission's name says about its author.
typedef struct {
    const char *id;
    const char *name; // for comparing
} Clues;

typedef bool Fits(const Person *person, const Clues *clues);

static bool by_canvas_id(const Person *person, const Clues *clues) {
    return strcmp(person->canvas_id, clues->id) == 0;
}

static bool by_any_id(const Person *person, const Clues *clues) {
    return person_goes_by(person, clues->id);
}

static bool by_number(const Person *person, const Clues *clues) {
    return table_is_same_number(person->number, clues->id);
}

static bool by_github(const Person *person, const Clues *clues) {
    return *clues->id && strcasecmp(person->github, clues->id) == 0;
}

static bool by_name(const Person *person, const Clues *clues) {
    return *clues->name && (strcmp(person->given_first, clues->name) == 0 ||
                            strcmp(person->family_first, clues->name) == 0);
}

// A team's number may be any student's participant id, so a name has to bear it out.
static bool by_participant(const Person *person, const Clues *clues) {
    return strcmp(person->participant, clues->id) == 0 &&
           (by_name(person, clues) || (!*person->name && !*person->groups));
}

static Person *find_only(const Roster *roster, Fits *fits, const Clues *clues) {
    Person *found = NULL;
    FOR_EACH (person, roster->people)
        if (fits(person, clues)) {
            if (found)
                return NULL;
            found = person;
        }
    return found;
}

// Classroom names a repository ASSIGNMENT-USERNAME, and both parts may hold hyphens. The
// assignment's part is the one that leaves the most usernames.
static const char *find_repository_prefix(Roster *roster, const Intake *intake) {
    OWNED_STRINGS prefixes = {0};
    const char *best = "";
    size_t most = 0;
    for (size_t i = 0; i < intake->count; i++) {
        const char *id = intake->students[i].id;
        for (const char *hyphen = id; (hyphen = strchr(hyphen, '-')); hyphen++)
            if (find_only(roster, by_github, &(Clues){.id = hyphen + 1}))
                strings_add(&prefixes, "%.*s", (int)(hyphen + 1 - id), id);
    }
    FOR_EACH (prefix, prefixes) {
        if (strcmp(*prefix, best) == 0)
            continue;
        size_t count = 0;
        FOR_EACH (other, prefixes)
            count += strcmp(*prefix, *other) == 0;
        if (count > most) {
            most = count;
            best = arena_copy(&roster->arena, *prefix);
        }
    }
    return best;
}

static Person *find_person(Roster *roster, const Student *student, const char *prefix) {
    Clues clues = {student->id, name_for_comparing(student->written_name, &roster->arena)};
    if (student->origin == FROM_CANVAS)
        return find_only(roster, *roster->people.items[0].canvas_id ? by_canvas_id : by_name,
                         &clues);
    if (student->origin == FROM_MOODLE)
        return find_only(roster, by_participant, &clues) ?: find_only(roster, by_name, &clues);
    if (*prefix && text_starts_with(student->id, prefix))
        return find_only(roster, by_github, &(Clues){.id = student->id + strlen(prefix)});
    Person *person = find_only(roster, by_any_id, &clues) ?: find_only(roster, by_number, &clues);
    return person ?: find_only(roster, by_name, &clues);
}

// A team's folder has its name. Classroom puts the assignment's name and a hyphen before that.
static bool is_named_after(const Student *student, const char *group, Arena *arena) {
    group = name_for_comparing(group, arena);
    for (const char *name = student->written_name; *group && name && *name;
         name = strchr(name + 1, '-'))
        if (strcmp(name_for_comparing(name, arena), group) == 0)
            return true;
    return false;
}

static bool is_members_work(const Person *person, const Student *student) {
    OWNED_ARENA arena = {0};
    if (*person->repository && strcasecmp(person->repository, student->id) == 0)
        return true;
    if (!*person->groups)
        return false;
    OWNED char *groups = text_copy(person->groups);
    for (char *rest = groups; rest;)
        if (is_named_after(student, strsep(&rest, ","), &arena))
            return true;
    return is_named_after(student, person->groups, &arena); // a comma may be part of one name
}

static void credit_team(Roster *roster, Student *student) {
    FOR_EACH (person, roster->people)
        if (is_members_work(person, student))
            person->handed_in = student->is_team = true;
}

static void give_name(Student *student, const Person *person) {
    const char *name = *person->name ? person->name : person_id(person);
    student->person = person;
    free(student->name);
    free(student->label);
    student->name = text_copy(name);
    student->label =
        strcmp(name, student->id) ? text_format("%s (%s)", name, student->id) : text_copy(name);
}

static bool is_taken(const Intake *intake, const char *id) {
    for (size_t i = 0; i < intake->count; i++)
        if (strcmp(intake->students[i].id, id) == 0)
            return true;
    return false;
}

// They get the id that their work would have had, unless a team or another LMS has that number.
static void add_missing(Roster *roster, const Intake *intake, const Person *person) {
    const char *lms_id = *person->canvas_id ? person->canvas_id : person->participant;
    const char *id = *lms_id ? lms_id : person_id(person);
    if (is_taken(intake, id))
        id = arena_text(&roster->arena, "%s_%s", person->given_first, id);
    Student *student = LIST_ADD(&roster->arena, roster->missing);
    *student = (Student){.origin = FROM_FILE,
                         .id = text_copy(id),
                         .key = text_copy(id),
                         .written_name = text_copy(""),
                         .is_missing = true};
    give_name(student, person);
}

void roster_match(Roster *roster, Intake *intake) {
    const char *prefix = find_repository_prefix(roster, intake);
    bool is_anonymous = false;
    for (size_t i = 0; i < intake->count; i++) {
        Student *student = &intake->students[i];
        if (student->origin == FROM_CANVAS_ANONYMOUS) {
            is_anonymous = true;
            continue;
        }
        Person *person = find_person(roster, student, prefix);
        if (person) {
            person->handed_in = true;
            give_name(student, person);
        } else {
            credit_team(roster, student);
        }
    }
    FOR_EACH (person, roster->people)
        if (!person->handed_in && !is_anonymous)
            add_missing(roster, intake, person);
}
