// The result of testing one submission, which every presenter reads (docs/commands.md).
// Texts are printable and, unless a comment says so, never NULL. The record's arena holds them.
#pragma once

#include "record/checks.h"
#include "record/explanation.h"
#include "record/journal.h"
#include "record/sources.h"
#include "record/status.h"

// Of a rule, one of its checks, or a mark.
typedef enum { OUTCOME_UNJUDGED, OUTCOME_MET, OUTCOME_UNMET, OUTCOME_COUNT } Outcome;
extern const char *const OUTCOME_NAMES[OUTCOME_COUNT];

typedef struct {
    const char *what;
    Outcome outcome;
    const char *message; // what was measured and wanted; NULL if unjudged
} CheckResult;

typedef struct {
    const char *name;
    bool required;
    Outcome outcome;
    const char *message; // that of the check that decided; NULL if unjudged
    LIST_OF(CheckResult) checks;
} RuleResult;
typedef LIST_OF(RuleResult) RuleResults;

// A wrong value. The numbers are text, because JSON has no NaN.
typedef struct {
    const char *place, *expected, *actual;
} Mismatch;

typedef struct {
    unsigned char red, green, blue;
} Colour;

typedef struct {
    Colour colour;
    const char *meaning;
} PictureKey;

typedef enum { PICTURE_IMAGE, PICTURE_WRONG_CELLS, PICTURE_FOOTPRINT } PictureKind;

typedef struct {
    PictureKind kind;
    const char *name, *caption;
    size_t width, height; // in cells, not in the picture's pixels
    bool is_wrapped;      // its rows are one line of values
    const char *png;      // in base64
    const PictureKey *keys;
    size_t key_count;
} Picture;
typedef LIST_OF(Picture) Pictures;

typedef struct {
    const char *text;
    bool is_wrong;
} ValueCell;

// A small input or answer, in full.
typedef struct {
    const char *name, *caption;
    size_t columns;
    bool is_wrapped; // as in a Picture
    LIST_OF(ValueCell) cells;
} ValueTable;
typedef LIST_OF(ValueTable) ValueTables;

// How an answer compared with the expected one.
typedef struct {
    bool compared, correct;
    const char *message;     // NULL if there was no answer
    const char *pattern;     // that the wrong values form, or NULL
    bool pattern_is_telling; // see judge/pattern.h
    DataShape shape;         // the expected one
    size_t size;             // its values and, if it is wrong, those of the first input
    LIST_OF(Mismatch) mismatches;
    Pictures pictures; // only in a record that is made for a page
} AnswerResult;

// One dataset.
typedef struct {
    const char *name, *label;
    Status status;
    const char *message;
    bool solution_exists;
    bool counted;        // it earns its share of the marks
    bool machine_failed; // see Record
    AnswerResult answer;
    Checks checks;
    RuleResults rules;      // one for each of the assignment's, or none if they were not judged
    Kernels answer_kernels; // the launches that they were judged on
    Journal journal;
    const char *output; // what it printed; NULL if it did not run
    const char *repeat; // the command that runs this case alone, or NULL
    // Only the record's `shown` case may have these; the last two, only for a page.
    const Explanation *explanation;
    Pictures footprints;
    ValueTables tables;
    // The origin of a value that unwritten memory went into. At most one case has it.
    const Explanation *junk_explanation;
} CaseResult;

typedef enum { MARK_ANSWERS, MARK_FINDINGS, MARK_RULE, MARK_KIND_COUNT } MarkKind;
extern const char *const MARK_KIND_NAMES[MARK_KIND_COUNT];

typedef struct {
    MarkKind kind;
    const char *name;
    Outcome outcome;
    double points, max_points;
    const char *message, *hint; // each may be NULL
} Mark;

typedef struct {
    Arena arena;
    const char *assignment, *title, *file;
    bool on_gpu;
    const char *device_name;
    Status status;
    const char *message;
    // A grader-error that came from this machine and not from the program, so that another try may
    // give a score. It is no result to keep, and is not in the JSON.
    bool machine_failed;
    double score, max_score; // see record_has_score
    bool solution_exists, wants_answer;
    const char *compiler_output;
    LIST_OF(Mark) marks;
    LIST_OF(CaseResult) cases; // none if the program did not build
    const CaseResult *shown;   // the one that shows a wrong answer best, or is traced; or NULL
    Sources sources;           // only in a record that is made for a page
} Record;

// `OWNED_RECORD *record = ...` is freed when it goes out of scope. It may be NULL.
#define OWNED_RECORD __attribute__((cleanup(record_discard))) Record
void record_discard(Record **record);

// There is none where the status is ours.
bool record_has_score(const Record *record);
// The first case that has this status, or NULL.
const CaseResult *record_first_case(const Record *record, Status status);
// The same, but the `shown` case if that has this status.
const CaseResult *record_case_to_show(const Record *record, Status status);
// The case whose kernels did the most, or NULL if none ran.
const CaseResult *record_busiest_case(const Record *record);

// The result of `wb run`: one run, outside any assignment.
typedef struct {
    Arena arena;
    bool on_gpu;
    Status status;
    const char *message;
    bool ran;    // false if it did not build
    bool exited; // by itself, with `exit_code`
    int exit_code;
    Checks checks;
} RunRecord;
