#include "class/intake/intake.h"

#include "class/intake/layout.h"
#include "class/intake/unpack.h"
#include "class/store/fingerprint.h"
#include "compile/outline.h"
#include "support/arena.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const size_t MOST_UNPACKED_BYTES = (size_t)4 << 30;
enum { LONGEST_KEY = 120 };

char *student_label(const char *name, const char *id) {
    return strcmp(name, id) == 0 ? text_copy(id) : text_format("%s_%s", name, id);
}

// Readable where it can be, and different for different students.
static char *make_key(const LmsName *parsed) {
    OWNED char *whole = student_label(parsed->name, parsed->id);
    OWNED char *key = text_printable(whole, strnlen(whole, LONGEST_KEY));
    for (char *c = key; (c = strpbrk(c, "\t\n\\:*?\"<>|"));)
        *c = '_';
    if (strcmp(key, whole) == 0)
        return text_copy(key);
    return text_format("%s-%08x", key, (unsigned)fingerprint_text(FINGERPRINT_START, whole));
}

// A zip does not say which code page its names are in. A name that is not UTF-8 is shown with its
// other bytes as %XX, so that it stays distinct from the next student's.
static char *shown_name(const char *name) {
    OWNED char *printable = text_printable(name, strlen(name));
    if (strcmp(printable, name) == 0)
        return text_copy(name);
    char *shown = allocated(calloc(3 * strlen(name) + 1, 1)), *end = shown;
    for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
        end += sprintf(end, *byte >= ' ' && *byte <= '~' ? "%c" : "%%%02X", *byte);
    return shown;
}

static Student *last_or_new_student(Intake *intake, const LmsName *parsed) {
    OWNED char *key = make_key(parsed);
    if (!intake->count || strcmp(intake->students[intake->count - 1].key, key) != 0) {
        intake->students =
            allocated(reallocarray(intake->students, intake->count + 1, sizeof(Student)));
        Student *student = &intake->students[intake->count++];
        *student = (Student){.origin = parsed->origin,
                             .id = shown_name(parsed->id),
                             .name = shown_name(parsed->name),
                             .written_name = shown_name(parsed->name),
                             .key = text_copy(key),
                             .only_headers = true};
        student->label = student_label(student->name, student->id);
    }
    return &intake->students[intake->count - 1];
}

// A loose CSV file is the instructor's roster or worksheet, which a rerun need not name again.
static bool is_course_file(const LmsName *parsed, const Upload *upload) {
    if (parsed->origin != FROM_FILE ||
        (upload->kind != UPLOAD_IGNORED && upload->kind != UPLOAD_OTHER))
        return false;
    const char *names[] = {"README", "LICENSE", "Makefile", "CMakeLists"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(parsed->id, names[i]) == 0)
            return true;
    return strcasecmp(strrchr(upload->name, '.') ?: "", ".csv") == 0;
}

static void note_version(Student *student, unsigned long long version) {
    if (student->origin == FROM_BLACKBOARD && (time_t)version > student->submitted)
        student->submitted = (time_t)version;
    if (origin_is_canvas(student->origin) && version > student->canvas_file)
        student->canvas_file = version;
}

static void add_upload(Intake *intake, const Upload *upload, bool is_canvas, size_t title_length) {
    const char *name = upload->name;
    OWNED_LMS_NAME parsed = lms_name_parse(name, upload->kind == UPLOAD_FOLDER, is_canvas);
    if (is_course_file(&parsed, upload))
        return;
    if (parsed.origin == FROM_BLACKBOARD) {
        size_t size = strlen(parsed.id) - title_length + 1;
        memmove(parsed.id, parsed.id + title_length, size);
        memcpy(parsed.name, parsed.id, size);
    }
    Student *student = last_or_new_student(intake, &parsed);
    student->late |= parsed.late;
    student->only_headers &= upload->kind == UPLOAD_HEADER;
    Upload own = *upload;
    own.version = parsed.version;
    if (parsed.origin == FROM_BLACKBOARD && !*parsed.file)
        own.kind = UPLOAD_IGNORED; // the receipt
    OWNED char *file = own.version && origin_is_canvas(parsed.origin)
                           ? lms_name_without_suffix(parsed.file)
                           : text_copy(parsed.file);
    uploads_add(&student->handed_in, &own, *file || upload->kind == UPLOAD_FOLDER ? file : name);
    // The number may be the student's own, as in "vec-3.h" or "part-1.cu". Under that name the
    // file can still be included, or named with --file, but is no second program.
    if (upload_is_code(upload) && strcmp(file, parsed.file) != 0) {
        own.kind = upload->kind == UPLOAD_HEADER ? UPLOAD_HEADER : UPLOAD_OTHER;
        uploads_add(&student->handed_in, &own, parsed.file);
    }
}

void student_free(Student *student) {
    free(student->id);
    free(student->name);
    free(student->written_name);
    free(student->label);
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

static void sort_and_merge(Intake *intake) {
    size_t kept = 0;
    if (intake->count)
        qsort(intake->students, intake->count, sizeof(Student), by_key);
    for (size_t i = 0; i < intake->count; i++) {
        Student *student = &intake->students[i];
        if (kept && by_key(&intake->students[kept - 1], student) == 0) {
            intake->students[kept - 1].late |= student->late;
            intake->students[kept - 1].only_headers &= student->only_headers;
            move_uploads(student, &intake->students[kept - 1].handed_in);
        } else {
            intake->students[kept++] = *student;
        }
    }
    intake->count = kept;
}

// A Blackboard attempt is a whole submission, so only the latest counts.
static void keep_latest_attempt(Student *student) {
    FOR_EACH (upload, student->handed_in)
        note_version(student, upload->version);
    if (student->origin != FROM_BLACKBOARD)
        return;
    Uploads latest = {0};
    FOR_EACH (upload, student->handed_in)
        if ((time_t)upload->version == student->submitted)
            uploads_add(&latest, upload, upload->name);
    uploads_free(&student->handed_in);
    student->handed_in = latest;
}

static void sort_into_students(const Uploads *entries, Intake *intake) {
    OWNED bool *is_canvas = layout_find_canvas_names(entries);
    size_t title_length = layout_blackboard_title_length(entries);
    for (size_t i = 0; i < entries->count; i++)
        add_upload(intake, &entries->items[i], is_canvas[i], title_length);
    sort_and_merge(intake);
    for (size_t i = 0; i < intake->count; i++)
        keep_latest_attempt(&intake->students[i]);
}

static bool is_loose_header(const Student *student) {
    if (student->origin != FROM_FILE || !student->only_headers)
        return false;
    FOR_EACH (upload, student->handed_in)
        if (!upload->problem && defines_main(upload->path))
            return false;
    return true;
}

// "alice_kernels.cuh" is for alice.cu alone.
static Uploads *owner_of_header(Intake *intake, size_t students_before, const char *header) {
    for (size_t i = students_before; i-- > 0;) {
        Student *student = &intake->students[i];
        if (text_starts_with(header, student->id) &&
            !isalnum((unsigned char)header[strlen(student->id)]))
            return &student->handed_in;
    }
    return &intake->common;
}

static void set_aside_loose_headers(Intake *intake) {
    size_t kept = 0;
    for (size_t i = 0; i < intake->count; i++) {
        Student *student = &intake->students[i];
        if (is_loose_header(student))
            move_uploads(student, owner_of_header(intake, kept, student->id));
        else
            intake->students[kept++] = *student;
    }
    intake->count = kept;
}

// "alice_answers.md" belongs to alice.cu.
static Student *owner_of_answers(Intake *intake, size_t students_before, const Student *loose) {
    if (loose->origin != FROM_FILE || loose->handed_in.count != 1 ||
        !upload_is_answers(loose->handed_in.items[0].name))
        return NULL;
    for (size_t i = students_before; i-- > 0;) {
        Student *student = &intake->students[i];
        if (text_starts_with(loose->id, student->id) &&
            text_matches(loose->id + strlen(student->id), "^[-_. ]+[Aa]nswers(\\.md)?$"))
            return student;
    }
    return NULL;
}

static void hand_over_loose_answers(Intake *intake) {
    size_t kept = 0;
    for (size_t i = 0; i < intake->count; i++) {
        Student *student = &intake->students[i], *owner = owner_of_answers(intake, kept, student);
        if (owner)
            move_uploads(student, &owner->handed_in);
        else
            intake->students[kept++] = *student;
    }
    intake->count = kept;
}

// Leaves each student only their answers and what a compile may need, and lists those files that
// can be read.
static Upload **select_files(Intake *intake, size_t *count) {
    Upload **wanted = NULL;
    *count = 0;
    for (size_t i = 0; i < intake->count; i++) {
        Uploads *files = &intake->students[i].handed_in;
        Uploads needed = uploads_select_with_answers(files);
        uploads_free(files);
        *files = needed;
        wanted = allocated(reallocarray(wanted, *count + files->count + 1, sizeof(Upload *)));
        FOR_EACH (file, *files)
            if (!file->problem)
                wanted[(*count)++] = file;
    }
    return wanted;
}

// Entries are listed in one pass and unpacked by position in another. A new download in between
// would give students each other's files.
static bool is_unchanged(const char *path, const struct stat *before) {
    struct stat now;
    return stat(path, &now) == 0 && now.st_ino == before->st_ino &&
           now.st_size == before->st_size &&
           memcmp(&now.st_mtim, &before->st_mtim, sizeof now.st_mtim) == 0;
}

static bool read_archive(const char *archive, const char *copies, Intake *intake,
                         Failure *failure) {
    OWNED_UPLOADS entries = {0};
    struct stat facts;
    if (stat(archive, &facts) != 0)
        return fail(failure, "cannot read %s: %m", archive);
    if (upload_kind(archive) == UPLOAD_CUDA)
        return fail(failure, "%s is one program: use `wb test`, or name its folder", archive);
    if (!unpack_list(archive, SIZE_MAX, &entries, failure))
        return fail_within(failure, "%s", archive);
    layout_unwrap_archive(&entries);
    sort_into_students(&entries, intake);

    size_t count, bytes = 0;
    OWNED Upload **wanted = select_files(intake, &count);
    for (size_t i = 0; i < count; i++)
        bytes += wanted[i]->size;
    if (bytes > MOST_UNPACKED_BYTES)
        return fail(failure, "the sources in %s would unpack to more than 4 GB", archive);
    return unpack_entries(archive, wanted, count, copies, failure) &&
           (is_unchanged(archive, &facts) ||
            fail(failure, "%s changed while it was being read: run this again", archive));
}

// Fails only when it cannot write.
static bool take_copy(Upload *upload, const char *copy, Failure *failure) {
    OWNED char *bytes = file_read(upload->path, upload->size, &upload->size, failure);
    if (!bytes) {
        upload->problem = "cannot be read, or was still being written";
        return true;
    }
    free(upload->path);
    upload->path = text_copy(copy);
    return file_write(copy, bytes, upload->size, failure);
}

static bool read_folder(const char *folder, const char *copies, const Strings *not_students,
                        Intake *intake, Failure *failure) {
    OWNED_UPLOADS entries = {0};
    if (!layout_list_folder(folder, not_students, &entries, failure))
        return false;
    sort_into_students(&entries, intake);

    size_t count;
    OWNED Upload **wanted = select_files(intake, &count);
    for (size_t i = 0; i < count; i++) {
        OWNED char *copy = text_format("%s/%zu", copies, i);
        if (!take_copy(wanted[i], copy, failure))
            return false;
    }
    return true;
}

bool intake_read(const char *submissions, const char *workspace, const Strings *not_students,
                 bool headers_are_work, Intake *intake, Failure *failure) {
    OWNED char *path = realpath(submissions, NULL);
    if (!path)
        return fail(failure, "cannot read %s: %m", submissions);
    OWNED char *copies = path_join(workspace, "submissions");
    if (!folder_make(copies, failure))
        return false;
    if (is_folder(path) ? !read_folder(path, copies, not_students, intake, failure)
                        : !read_archive(submissions, copies, intake, failure))
        return false;
    hand_over_loose_answers(intake);
    if (!headers_are_work)
        set_aside_loose_headers(intake);
    return intake->count > 0 || fail(failure, "there are no submissions in %s", submissions);
}

void intake_free(Intake *intake) {
    for (size_t i = 0; i < intake->count; i++)
        student_free(&intake->students[i]);
    free(intake->students);
    uploads_free(&intake->common);
}

Uploads intake_files(const Intake *intake, const Student *student) {
    Uploads files = uploads_select(&student->handed_in);
    OWNED_UPLOADS common = uploads_select(&intake->common);
    for (size_t i = 0; student->origin == FROM_FILE && i < common.count; i++)
        uploads_add(&files, &common.items[i], common.items[i].name);
    return files;
}
