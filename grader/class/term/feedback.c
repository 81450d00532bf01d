#include "class/term/feedback.h"

#include "class/store/fingerprint.h"
#include "class/term/roster.h"
#include "present/html.h"
#include "support/zip.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_PAGE = 256 << 20 };

// All text on a page is escaped, so these can only be our own markup.
static const char MAIN[] = "<main>\n", HEADING_START[] = "<section id=\"student\"",
                  HEADING_END[] = "</section>\n";

static void print_heading(FILE *out, const Gradebook *book, const Grade *grade) {
    const Student *student = grade->student;
    const char *id = student->person ? person_id(student->person) : student->id;
    fprintf(out, "%s class=\"card\" style=\"padding:14px 28px\">", HEADING_START);
    html_print(out, "<p>For <b>%s</b> <span class=\"quiet\">%s</span></p>", student->name,
               strcmp(student->name, id) ? id : "");
    if (grade_is_adjusted(grade)) {
        OWNED char *account = grade_account(grade);
        html_print(out, "<h1>Your score is %g of %g</h1><p>How it came about: %s.</p>",
                   grade->score, book->assignment->max_score, account);
    }
    if (grade->submitted && grade->due)
        html_print(out, "<p class=\"quiet\">Handed in %s, due %s</p>",
                   course_time_text(grade->submitted).text, course_time_text(grade->due).text);
    if (grade->adjustment.comment)
        html_print(out, "<p style=\"white-space:pre-line;margin-top:8px\"><b>Comment:</b> %s</p>",
                   grade->adjustment.comment);
    if (grade_is_adjusted(grade))
        fputs("<p class=\"quiet\" style=\"margin-top:8px\">Below is the autograder's report, "
              "which does not have these changes.</p>",
              out);
    fputs(HEADING_END, out);
}

// The page with this heading, in place of any earlier one.
static char *with_heading(const char *page, const Gradebook *book, const Grade *grade) {
    const char *top = strstr(page, MAIN);
    top = top ? top + strlen(MAIN) : page + strlen(page);
    const char *end = text_starts_with(top, HEADING_START) ? strstr(top, HEADING_END) : NULL;
    char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    fwrite(page, 1, top - page, out);
    print_heading(out, book, grade);
    fputs(end ? end + strlen(HEADING_END) : top, out);
    return allocated(fclose(out) == 0 ? text : NULL);
}

// Both systems split a file's name at underscores, and take its first numbers for ids.
static const char *name_part(const Student *student, Arena *arena) {
    OWNED char *name =
        text_copy(origin_is_lms(student->origin) ? student->written_name : student->name);
    for (char *c = name; (c = strpbrk(c, "_/\\"));)
        *c = ' ';
    bool is_unfit = !name[strspn(name, "0123456789")] || strchr(".~", name[0]);
    return is_unfit ? "student" : arena_copy(arena, name);
}

// NULL, and the reason, where the page could get lost or reach somebody else.
static const char *upload_name(const Grade *grade, bool has_worksheet, Arena *arena,
                               const char **why_not) {
    const Student *student = grade->student;
    const char *name = name_part(student, arena);
    if (origin_is_canvas(student->origin)) {
        *why_not = "Canvas attaches feedback only to a file that the student uploaded";
        return student->canvas_file ? arena_text(arena, "%s_%s_%llu_feedback.html", name,
                                                 student->id, student->canvas_file)
                                    : NULL;
    }
    const char *participant = grade->participant;
    if (!has_worksheet && student->origin == FROM_MOODLE)
        participant = student->id; // or, for the default team, its name
    if (grade->is_moodle_team ||
        (participant && (student->is_team || !text_matches(participant, "^[0-9]+$")))) {
        *why_not = "Moodle may take a team's number for another student's";
        return NULL;
    }
    *why_not = "the LMS has no id for this work";
    return participant
               ? arena_text(arena, "%s_%s_assignsubmission_file_feedback.html", name, participant)
               : NULL;
}

typedef struct {
    const char *name, *path;
} ZipEntry;

typedef LIST_OF(ZipEntry) ZipEntries;

static bool is_for_upload(const Gradebook *book) {
    FOR_EACH (grade, book->grades)
        if (origin_is_canvas(grade->student->origin) || grade->student->origin == FROM_MOODLE)
            return true;
    return book->has_worksheet;
}

static ZipEntries list_entries(Gradebook *book, const Store *store, Arena *arena) {
    ZipEntries entries = {0};
    bool for_upload = is_for_upload(book), trusts_folders = false;
    FOR_EACH (grade, book->grades) {
        if (!grade->has_page)
            continue;
        const char *why_not = "";
        OWNED char *path = store_page_path(store, grade->student);
        const char *name = for_upload ? upload_name(grade, book->has_worksheet, arena, &why_not)
                                      : arena_copy(arena, path_name(path));
        if (name)
            *LIST_ADD(arena, entries) = (ZipEntry){name, arena_copy(arena, path)};
        else
            gradebook_note(book, NOTICE_NOT_IN_ZIP, grade, ": %s", why_not);
        trusts_folders |= name && grade->student->origin == FROM_MOODLE && !book->has_worksheet &&
                          !grade->student->person;
    }
    if (trusts_folders)
        gradebook_note(book, NOTICE_CHECK_ZIP, NULL,
                       "If these are teams, Moodle may hand their pages to other students. "
                       "With --worksheet, wb can tell");
    return entries;
}

static bool add_entries(Zip *zip, const void *entries) {
    FOR_EACH (entry, *(const ZipEntries *)entries)
        if (!zip_add_tree(zip, entry->name, entry->path))
            return false;
    return true;
}

static bool update_page(const Gradebook *book, const Grade *grade, const Store *store,
                        uint64_t *fingerprint, Failure *failure) {
    OWNED char *path = store_page_path(store, grade->student);
    OWNED char *earlier = file_read(path, LARGEST_PAGE, NULL, failure);
    if (!earlier)
        return false;
    OWNED char *page = with_heading(earlier, book, grade);
    *fingerprint = fingerprint_text(*fingerprint, page);
    return strcmp(page, earlier) == 0 || file_write(path, page, strlen(page), failure);
}

bool feedback_prepare(Gradebook *book, Store *store, StoreFile *zip, Failure *failure) {
    OWNED_ARENA arena = {0};
    uint64_t contents = FINGERPRINT_START;
    FOR_EACH (grade, book->grades)
        if (grade->has_page && !update_page(book, grade, store, &contents, failure))
            return false;
    ZipEntries entries = list_entries(book, store, &arena);
    FOR_EACH (entry, entries)
        contents =
            fingerprint_text(fingerprint_text(contents, entry->name), path_name(entry->path));
    // Compressing is most of the cost of a rerun. The folder remembers the pages together with
    // the zip that was made of them, so one that an interrupted run never wrote is made again.
    OWNED char *path = path_join(store->folder, zip->name);
    if (store->manifest.feedback == fingerprint_file(contents, path))
        return true;
    zip->text = zip_make(add_entries, &entries, &zip->size, failure);
    if (zip->text)
        store->manifest.feedback = fingerprint_bytes(contents, zip->text, zip->size + 1);
    return zip->text;
}
