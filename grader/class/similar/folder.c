#include "class/similar/folder.h"

#include "class/similar/gather.h"
#include "class/similar/pair_page.h"
#include "class/store/fingerprint.h"
#include "support/json.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PAGES = 200 };

static const char PAIRS_FILE[] = "pairs.json";
static const char *const INNER_FOLDERS[] = {"pairs", "sources", "base"};

static void add_pair(Similarity *similarity, Resemblance pair, size_t students, Arena *arena) {
    size_t number = similarity->pairs.count + 1;
    pair.with_reference = pair.second == students;
    pair.page = number <= MOST_PAGES ? arena_text(arena, "similar/pairs/%zu.html", number) : NULL;
    *LIST_ADD(arena, similarity->pairs) = pair;
}

// A student's fingerprint covers their files, the skeleton, the provided files and wb itself.
static char *class_fingerprint(const Marking *marking, const ComparedProgram *reference) {
    uint64_t all = FINGERPRINT_START;
    FOR_EACH (entry, marking->entries) {
        all = fingerprint_bytes(all, &entry->fingerprint, sizeof entry->fingerprint);
        all = fingerprint_text(all, entry->student->label);
    }
    FOR_EACH (file, reference->files)
        all = fingerprint_file(all, file->path);
    return text_format("%016" PRIx64, all);
}

static bool write_pairs(const char *folder, const char *fingerprint, const Similarity *similarity,
                        Failure *failure) {
    OWNED char *path = path_join(folder, PAIRS_FILE);
    OWNED_JSON *json = allocated(cJSON_CreateObject());
    json_set_string(json, "fingerprint", fingerprint);
    cJSON *pairs = json_set_list(json, "pairs");
    FOR_EACH (pair, similarity->pairs) {
        cJSON *item = json_append_object(pairs);
        json_set_number(item, "first", (double)pair->first);
        json_set_number(item, "second", (double)pair->second);
        json_set_number(item, "tokens", pair->tokens);
        json_set_number(item, "percent", pair->percent);
    }
    return json_write(path, json, failure);
}

// From 0 to `most`, whatever the file says.
static int read_count(const cJSON *item, const char *key, size_t most) {
    double number = json_number(item, key);
    return number >= 0 && number <= (double)most ? (int)number : 0;
}

// False unless the folder is whole, and was made from this very class.
static bool read_pairs(const char *folder, const char *fingerprint, size_t students, Arena *arena,
                       Similarity *similarity) {
    for (size_t i = 0; i < COUNT_OF(INNER_FOLDERS); i++) {
        OWNED char *inner = path_join(folder, INNER_FOLDERS[i]);
        if (!is_folder(inner))
            return false;
    }
    OWNED char *path = path_join(folder, PAIRS_FILE);
    OWNED_JSON *json = json_read(path, &(Failure){0});
    if (!json_is(json, "fingerprint", fingerprint))
        return false;
    const cJSON *pairs = json_get(json, "pairs"), *item;
    cJSON_ArrayForEach (item, pairs)
        add_pair(similarity,
                 (Resemblance){.first = (size_t)read_count(item, "first", students - 1),
                               .second = (size_t)read_count(item, "second", students),
                               .tokens = read_count(item, "tokens", MOST_TOKENS),
                               .percent = read_count(item, "percent", 100)},
                 students, arena);
    return true;
}

// pairs.json marks the folder as wb's, so it is written first, as yet without a fingerprint.
static bool start_afresh(const char *folder, Failure *failure) {
    OWNED char *mark = path_join(folder, PAIRS_FILE);
    for (size_t i = 0; !is_file(mark) && i < COUNT_OF(INNER_FOLDERS); i++) {
        OWNED char *inner = path_join(folder, INNER_FOLDERS[i]);
        if (access(inner, F_OK) == 0)
            return fail(failure, "wb did not write %s, so rename or delete it", inner);
    }
    if (!folder_make(folder, failure) || !write_pairs(folder, "", &(Similarity){0}, failure))
        return false;
    for (size_t i = 0; i < COUNT_OF(INNER_FOLDERS); i++) {
        OWNED char *inner = path_join(folder, INNER_FOLDERS[i]);
        if (is_folder(inner) && !sandbox_remove_folder(inner))
            return fail(failure, "cannot remove %s: %m", inner);
        if (!folder_make(inner, failure))
            return false;
    }
    return true;
}

// MOSS and JPlag want a folder for each student, and JPlag passes over the endings of CUDA.
static bool export_program(const ComparedProgram *program, const char *folder, Failure *failure) {
    for (size_t i = 0; i < program->files.count; i++) {
        const ComparedFile *file = &program->files.items[i];
        OWNED char *copy = text_format("%s/%zu-%.200s.cpp", folder, i + 1, path_name(file->name));
        if (!folder_make(folder, failure) || !file_copy(file->path, copy, failure))
            return false;
    }
    return true;
}

static bool gather_and_export(const Marking *marking, const char *folder, Comparison *comparison,
                              Arena *arena, Failure *failure) {
    for (size_t i = 0; i < comparison->students; i++) {
        const Student *student = marking->entries.items[i].student;
        OWNED char *stage = text_format("%s/stages/%zu", comparison->folder, i);
        OWNED char *copies = text_format("%s/sources/%s", folder, student->key);
        if (!gather_student(marking, student, stage, arena, &comparison->programs[i], failure) ||
            !export_program(&comparison->programs[i], copies, failure))
            return false;
    }
    OWNED char *base = path_join(folder, "base");
    comparison->given = gather_given(marking, arena);
    return export_program(&comparison->given, base, failure);
}

static bool write_page(const Marking *marking, const Comparison *comparison,
                       const SimilarPair *pair, const Resemblance *listed, Failure *failure) {
    const Entry *entries = marking->entries.items;
    const char *names[] = {entries[pair->first].student->label,
                           listed->with_reference ? "the reference solution"
                                                  : entries[pair->second].student->label};
    OWNED char *page = pair_page_html(comparison, pair, names);
    OWNED char *path = path_join(marking->store->folder, listed->page);
    return file_write(path, page, strlen(page), failure);
}

static bool compare_class(const Marking *marking, const char *folder,
                          const ComparedProgram *reference, Arena *arena, Similarity *similarity,
                          Failure *failure) {
    OWNED_ARENA scratch = {0};
    TEMPORARY char *workspace = folder_make_temporary(failure);
    size_t students = marking->entries.count;
    Comparison comparison = {.folder = workspace,
                             .programs =
                                 arena_allocate(&scratch, (students + 1) * sizeof(ComparedProgram)),
                             .students = students};
    comparison.programs[students] = *reference;
    SimilarPairs pairs = {0};
    if (!workspace || !gather_and_export(marking, folder, &comparison, &scratch, failure) ||
        !compare_programs(&comparison, &scratch, &pairs, failure))
        return false;
    for (size_t i = 0; i < pairs.count; i++) {
        const SimilarPair *pair = &pairs.items[i];
        add_pair(similarity,
                 (Resemblance){pair->first, pair->second, .tokens = (int)pair->tokens,
                               .percent = pair->percent},
                 students, arena);
        const Resemblance *listed = &similarity->pairs.items[i];
        if (listed->page && !write_page(marking, &comparison, pair, listed, failure))
            return false;
    }
    return true;
}

Similarity similar_folder_update(const Marking *marking, Arena *arena) {
    Failure failure;
    OWNED char *folder = path_join(marking->store->folder, "similar");
    ComparedProgram reference = gather_reference(marking->examiner->assignment, arena);
    OWNED char *fingerprint = class_fingerprint(marking, &reference);
    Similarity similarity = {.has_reference = reference.files.count > 0};
    if (read_pairs(folder, fingerprint, marking->entries.count, arena, &similarity) ||
        (start_afresh(folder, &failure) &&
         compare_class(marking, folder, &reference, arena, &similarity, &failure) &&
         write_pairs(folder, fingerprint, &similarity, &failure)))
        return similarity;
    return (Similarity){.problem = arena_text(arena, "%s", failure.message)};
}
