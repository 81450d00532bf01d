// The file that --roster names: who is in the course, as Canvas, Moodle, Blackboard or GitHub
// Classroom exports it.
#pragma once

#include "class/csv/table.h"
#include "class/intake/intake.h"

// Each text is "" where the roster has no such column.
typedef struct Person {
    const char *name;
    const char *canvas_id, *participant; // the LMS's own numbers: Canvas's, and Moodle's
    const char *number, *login, *email;  // the university's
    const char *github, *repository;
    const char *groups;                     // Moodle puts commas between several
    const char *given_first, *family_first; // the name in both orders, for comparing
    bool handed_in;
} Person;

typedef struct {
    Table table; // its text is NULL where there is no roster
    Arena arena;
    LIST_OF(Person) people;
    LIST_OF(Student) missing; // those who handed in nothing
} Roster;

bool roster_read(const char *path, Roster *roster, Failure *failure);
void roster_free(Roster *roster);

// Gives each student their person and real name, and lists those who are missing.
void roster_match(Roster *roster, Intake *intake);

// The id that the university knows them by, as far as the roster tells.
const char *person_id(const Person *person);
// Whether the word is any of their ids, logins or addresses, in any letter case.
bool person_goes_by(const Person *person, const char *word);
// The name's letters and digits, in lower case and without accents.
const char *name_for_comparing(const char *name, Arena *arena);
