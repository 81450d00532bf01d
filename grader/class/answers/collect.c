#include "class/answers/collect.h"

#include "class/answers/questions.h"
#include "class/intake/unpack.h"

#include <string.h>

typedef struct {
    const char *graded_file;
    const Names *questions;
    Arena *arena;
    // The best file so far.
    bool found;
    int distance;
    size_t length; // of its answers together
    Answers answers;
} Search;

static int count_folders(const char *name) {
    int count = 0;
    for (; *name; name++)
        count += *name == '/';
    return count;
}

// How many steps lead from one file's folder to the other's.
static int distance_between(const char *name, const char *other) {
    size_t common = 0;
    while (name[common] && name[common] == other[common])
        common++;
    return count_folders(name + common) + count_folders(other + common);
}

static Answers read_answers(const Search *search, const Upload *upload, const char *name) {
    size_t size = 0;
    OWNED char *text =
        upload->problem ? NULL : file_read(upload->path, LARGEST_ANSWERS, &size, &(Failure){0});
    const char *problem = upload->problem;
    if (!problem && !text)
        problem = ANSWERS_TOO_LARGE;
    else if (text && memchr(text, '\0', size))
        problem = "is not UTF-8 text";
    if (problem)
        return (Answers){.problem = arena_text(search->arena, "%s %s", name, problem)};
    return (Answers){.texts = answers_parse(text, search->questions, search->arena)};
}

// Of two that are as near, one may be the empty form, so the one that says more is taken.
static void consider(Search *search, const Upload *upload, const char *name) {
    int distance = distance_between(name, search->graded_file);
    if (search->found && distance > search->distance)
        return;
    Answers answers = read_answers(search, upload, name);
    size_t length = answers.problem ? 1 : 0;
    FOR_EACH (text, answers.texts)
        length += strlen(*text);
    if (search->found && distance == search->distance && length <= search->length)
        return;
    search->found = true;
    search->distance = distance;
    search->length = length;
    search->answers = answers;
}

// An archive that cannot be opened is reported with the student's grade.
static void search_archive(Search *search, const Upload *archive) {
    Failure failure;
    OWNED_UPLOADS entries = {0};
    if (!unpack_list(archive->path, LARGEST_UNPACKED_ARCHIVE, &entries, &failure))
        return;
    Upload *wanted[MOST_ANSWER_FILES];
    size_t count = 0;
    FOR_EACH (entry, entries)
        if (upload_is_answers(entry->name) && count < MOST_ANSWER_FILES) {
            if (entry->size > LARGEST_ANSWERS)
                entry->problem = ANSWERS_TOO_LARGE;
            if (!entry->problem)
                wanted[count++] = entry;
        }
    TEMPORARY char *folder = count ? folder_make_temporary(&failure) : NULL;
    if (count && (!folder || !unpack_entries(archive->path, wanted, count, folder, &failure)))
        for (size_t i = 0; i < count; i++)
            wanted[i]->problem = "could not be unpacked: run this again";
    FOR_EACH (entry, entries)
        if (upload_is_answers(entry->name) && (entry->path || entry->problem)) {
            OWNED char *name = text_format("%s/%s", archive->name, entry->name);
            consider(search, entry, name);
        }
}

Answers answers_collect(const Student *student, const char *graded_file, const Names *questions,
                        Arena *arena) {
    Search search = {.graded_file = graded_file, .questions = questions, .arena = arena};
    FOR_EACH (upload, student->handed_in)
        if (upload_is_answers(upload->name))
            consider(&search, upload, upload->name);
        else if (upload->kind == UPLOAD_ARCHIVE && !upload->problem)
            search_archive(&search, upload);
    return search.answers;
}
