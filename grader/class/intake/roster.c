#include "class/intake/roster.h"

#include "class/intake/choose.h"
#include "class/intake/unpack.h"
#include "class/run/fingerprint.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const size_t MOST_UNPACKED_BYTES = (size_t)4 << 30;
enum { LONGEST_KEY = 120 };

// Readable where it can be, and different for different students.
static char *make_key(const LmsName *parsed) {
    OWNED char *whole = strcmp(parsed->name, parsed->id) == 0
                            ? text_copy(parsed->id)
                            : text_format("%s_%s", parsed->name, parsed->id);
    OWNED char *key = text_printable(whole, strnlen(whole, LONGEST_KEY));
    for (char *c = key; (c = strpbrk(c, "\t\n\\:*?\"<>|"));)
        *c = '_';
    if (strcmp(key, whole) == 0)
        return text_copy(key);
    return text_format("%s-%08x", key, (unsigned)fingerprint_text(FINGERPRINT_START, whole));
}

static Student *last_or_new_student(Roster *roster, const LmsName *parsed) {
    OWNED char *key = make_key(parsed);
    if (!roster->count || strcmp(roster->students[roster->count - 1].key, key) != 0) {
        roster->students =
            allocated(reallocarray(roster->students, roster->count + 1, sizeof(Student)));
        roster->students[roster->count++] =
            (Student){.origin = parsed->origin,
                      .id = text_printable(parsed->id, strlen(parsed->id)),
                      .name = text_printable(parsed->name, strlen(parsed->name)),
                      .key = text_copy(key)};
    }
    return &roster->students[roster->count - 1];
}

static void add_upload(Roster *roster, const Upload *upload, const char *name, bool may_be_canvas) {
    OWNED_LMS_NAME parsed = lms_name_parse(name, upload->kind == UPLOAD_FOLDER, may_be_canvas);
    Student *student = last_or_new_student(roster, &parsed);
    student->late |= parsed.late;
    Upload own = *upload;
    own.version = parsed.version;
    OWNED char *file = own.version ? lms_name_without_suffix(parsed.file) : text_copy(parsed.file);
    uploads_add(&student->handed_in, &own, *file || upload->kind == UPLOAD_FOLDER ? file : name);
    // "vec-3.h" may be the header's real name.
    if (upload->kind == UPLOAD_HEADER && strcmp(file, parsed.file) != 0)
        uploads_add(&student->handed_in, &own, parsed.file);
}

static void student_free(Student *student) {
    free(student->id);
    free(student->name);
    free(student->key);
    uploads_free(&student->handed_in);
}

static void move_uploads(Student *from, Uploads *to) {
    for (size_t i = 0; i < from->handed_in.count; i++)
        uploads_add(to, &from->handed_in.items[i], from->handed_in.items[i].name);
    student_free(from);
}

static int by_key(const void *left, const void *right) {
    const char *a = ((const Student *)left)->key, *b = ((const Student *)right)->key;
    return strcasecmp(a, b) ? strcasecmp(a, b) : strcmp(a, b);
}

static void sort_and_merge(Roster *roster) {
    size_t kept = 0;
    if (roster->count)
        qsort(roster->students, roster->count, sizeof(Student), by_key);
    for (size_t i = 0; i < roster->count; i++) {
        Student *student = &roster->students[i];
        if (kept && by_key(&roster->students[kept - 1], student) == 0) {
            roster->students[kept - 1].late |= student->late;
            move_uploads(student, &roster->students[kept - 1].handed_in);
        } else {
            roster->students[kept++] = *student;
        }
    }
    roster->count = kept;
}

// Names such as ece_408_1_ann.cu only look like Canvas's: all have the same two numbers.
static bool share_their_numbers(const Uploads *entries) {
    OWNED char *first = NULL;
    size_t sharing = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const Upload *entry = &entries->items[i];
        OWNED_LMS_NAME parsed = lms_name_parse(entry->name, entry->kind == UPLOAD_FOLDER, true);
        OWNED char *numbers = text_format("%s_%llu", parsed.id, parsed.version);
        if (parsed.version && sharing++ == 0)
            first = text_copy(numbers);
        else if (parsed.version && strcmp(numbers, first) != 0)
            return false;
    }
    return sharing > 1;
}

static void sort_into_students(const Uploads *entries, Roster *roster) {
    bool may_be_canvas = !share_their_numbers(entries);
    for (size_t i = 0; i < entries->count; i++)
        add_upload(roster, &entries->items[i], entries->items[i].name, may_be_canvas);
    sort_and_merge(roster);
}

static bool is_loose_header(const Student *student) {
    for (size_t i = 0; i < student->handed_in.count; i++) {
        const Upload *upload = &student->handed_in.items[i];
        if (upload->kind != UPLOAD_HEADER || (!upload->problem && defines_main(upload->path)))
            return false;
    }
    return student->origin == FROM_FILE;
}

// "alice_kernels.cuh" is for alice.cu alone.
static Uploads *owner_of_header(Roster *roster, size_t students_before, const char *header) {
    for (size_t i = students_before; i-- > 0;) {
        Student *student = &roster->students[i];
        if (text_starts_with(header, student->id) &&
            !isalnum((unsigned char)header[strlen(student->id)]))
            return &student->handed_in;
    }
    return &roster->common;
}

static bool is_course_file(const Student *student) {
    const char *names[] = {"README", "LICENSE", "Makefile", "CMakeLists"};
    for (size_t i = 0; student->origin == FROM_FILE && i < COUNT_OF(names); i++)
        if (strcasecmp(student->id, names[i]) == 0)
            return student->handed_in.count == 1 &&
                   student->handed_in.items[0].kind <= UPLOAD_OTHER;
    return false;
}

static void set_aside_loose_files(Roster *roster) {
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++) {
        Student *student = &roster->students[i];
        if (is_loose_header(student))
            move_uploads(student, owner_of_header(roster, kept, student->id));
        else if (is_course_file(student))
            student_free(student);
        else
            roster->students[kept++] = *student;
    }
    roster->count = kept;
}

// People zip the folder that holds the class. One student's folder holds one source, though.
static size_t wrapper_length(const Uploads *entries) {
    const char *first = entries->count ? entries->items[0].name : "";
    size_t length = strcspn(first, "/") + 1, programs = 0;
    OWNED_LMS_NAME top = lms_name_parse(first, false, false);
    for (size_t i = 0; top.origin == FROM_FOLDER && i < entries->count; i++) {
        const Upload *entry = &entries->items[i];
        if (strncmp(entry->name, first, length) != 0)
            return 0;
        OWNED_LMS_NAME inner = lms_name_parse(entry->name + length, false, true);
        programs += inner.origin >= FROM_CANVAS ? 2 : entry->kind >= UPLOAD_SOURCE;
    }
    return programs > 1 ? length : 0;
}

static void unwrap(Uploads *entries) {
    for (size_t length; (length = wrapper_length(entries));) {
        Uploads inner = {0};
        for (size_t i = 0; i < entries->count; i++)
            if (entries->items[i].name[length])
                uploads_add(&inner, &entries->items[i], entries->items[i].name + length);
        uploads_free(entries);
        *entries = inner;
    }
}

static bool unpack_what_is_needed(const char *archive, const char *workspace, Roster *roster,
                                  Failure *failure) {
    OWNED Upload **wanted = NULL;
    size_t count = 0, bytes = 0;
    for (size_t i = 0; i < roster->count; i++) {
        Uploads *files = &roster->students[i].handed_in;
        Uploads needed = uploads_select(files);
        uploads_free(files);
        *files = needed;
        wanted = allocated(reallocarray(wanted, count + files->count + 1, sizeof(Upload *)));
        for (size_t j = 0; j < files->count; j++)
            if (!files->items[j].problem) {
                wanted[count++] = &files->items[j];
                bytes += files->items[j].size;
            }
    }
    if (bytes > MOST_UNPACKED_BYTES)
        return fail(failure, "the sources in %s would unpack to more than 4 GB", archive);
    OWNED char *folder = path_join(workspace, "unpacked");
    return folder_make(folder, failure) && unpack_entries(archive, wanted, count, folder, failure);
}

static bool read_archive(const char *archive, const char *workspace, Roster *roster,
                         Failure *failure) {
    OWNED_UPLOADS entries = {0};
    if (upload_kind(archive) == UPLOAD_CUDA)
        return fail(failure, "%s is one program: use `wb test`, or name its folder", archive);
    if (!unpack_list(archive, SIZE_MAX, &entries, failure))
        return fail_within(failure, "%s", archive);
    unwrap(&entries);
    sort_into_students(&entries, roster);
    return unpack_what_is_needed(archive, workspace, roster, failure);
}

static bool read_folder(const char *folder, const Strings *not_students, Roster *roster,
                        Failure *failure) {
    OWNED_UPLOADS all = {0};
    OWNED_UPLOADS entries = {0};
    if (!uploads_list_folder(folder, NULL, &all, failure))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (!strings_contain(not_students, all.items[i].path))
            uploads_add(&entries, &all.items[i], all.items[i].name);
    sort_into_students(&entries, roster);
    return true;
}

bool roster_read(const char *submissions, const char *workspace, const Strings *not_students,
                 Roster *roster, Failure *failure) {
    OWNED char *path = realpath(submissions, NULL);
    if (!path)
        return fail(failure, "cannot read %s: %m", submissions);
    if (is_folder(path) ? !read_folder(path, not_students, roster, failure)
                        : !read_archive(submissions, workspace, roster, failure))
        return false;
    set_aside_loose_files(roster);
    return roster->count > 0 || fail(failure, "there are no submissions in %s", submissions);
}

void roster_free(Roster *roster) {
    for (size_t i = 0; i < roster->count; i++)
        student_free(&roster->students[i]);
    free(roster->students);
    uploads_free(&roster->common);
}

Uploads roster_files(const Roster *roster, const Student *student) {
    Uploads files = uploads_select(&student->handed_in);
    OWNED_UPLOADS common = uploads_select(&roster->common);
    for (size_t i = 0; student->origin == FROM_FILE && i < common.count; i++)
        uploads_add(&files, &common.items[i], common.items[i].name);
    return files;
}
