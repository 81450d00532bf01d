#include "class/run/store.h"

#include "present/page.h"
#include "record/record_json.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FINDINGS = 20 };

static const char *const OUTPUTS[] = {"grades.json", "grades.csv", "canvas.csv", "moodle.csv",
                                      "junit.xml",   "index.html", "results",    "feedback"};

static bool holds(const char *folder, const char *name) {
    OWNED char *path = path_join(folder, name);
    return access(path, F_OK) == 0;
}

static bool make_private_folder(const char *folder, Failure *failure) {
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
        if (holds(folder, OUTPUTS[i]) && !holds(folder, ".lock") && !holds(folder, "seed.json"))
            return fail(failure, "%s has a %s that wb did not write: name a new folder for --out",
                        folder, OUTPUTS[i]);
    bool is_new = !is_folder(folder);
    struct stat facts;
    if (!folder_make(folder, failure) || stat(folder, &facts) != 0)
        return false;
    if (facts.st_mode & S_ISVTX)
        return fail(failure, "%s is open to every user: name a new folder for --out", folder);
    mode_t mode = facts.st_mode & (is_new ? S_IRWXU : ~S_IRWXO & ALLPERMS);
    return mode == (facts.st_mode & ALLPERMS) || chmod(folder, mode) == 0 ||
           fail(failure, "cannot close %s to other users: %m", folder);
}

static bool lock(const char *folder, bool as_shard, Failure *failure) {
    OWNED char *path = path_join(folder, ".lock");
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    // The workers of a killed run take a moment to die.
    for (int tries = 0; file >= 0 && tries < 40; tries++) {
        if (flock(file, as_shard ? LOCK_SH : LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            break;
        usleep(50000);
        errno = EWOULDBLOCK;
    }
    if (errno == EWOULDBLOCK)
        return fail(failure, "another `wb grade` is at work in %s", folder);
    return fail(failure, "cannot lock %s: %m", path);
}

static bool draw_seed(const char *path, Failure *failure) {
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        return fail(failure, "cannot draw a seed: %m");
    // As text, since JSON readers round large numbers. Every result rests on it, hence O_SYNC.
    OWNED char *text = text_format("{\"format\": 1, \"seed\": \"%" PRIu64 "\"}\n", seed);
    OWNED char *draft = text_format("%s.part", path);
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_SYNC | O_CLOEXEC, 0600);
    bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    return (written && close(file) == 0 && rename(draft, path) == 0) ||
           fail(failure, "cannot write %s: %m", path);
}

static bool read_seed(Store *store, bool may_draw, Failure *failure) {
    OWNED char *path = path_join(store->folder, "seed.json");
    if (may_draw && !is_file(path) && !draw_seed(path, failure))
        return false;
    OWNED_JSON *document = json_read(path, failure);
    if (!document)
        return false;
    char *end;
    store->seed = strtoull(json_text(document, "seed"), &end, 10);
    if (json_number(document, "format") > 1)
        return fail(failure, "%s was written by a later release of wb", store->folder);
    return (*json_text(document, "seed") && !*end) ||
           fail(failure, "%s has no seed: delete it to grade everyone on new data", path);
}

// Makes one of our folders, and clears it of the half-written files of a killed run.
static bool prepare(const Store *store, const char *name, Failure *failure) {
    OWNED char *folder = path_join(store->folder, name);
    OWNED_STRINGS names = {0};
    if (!folder_make(folder, failure) || !folder_list(folder, &names, failure))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        bool ours = strcmp(name, ".") != 0;
        for (size_t j = 0; j < COUNT_OF(OUTPUTS); j++)
            ours |= text_starts_with(names.items[i], OUTPUTS[j]);
        OWNED char *path = path_join(folder, names.items[i]);
        if (ours && text_ends_with(path, ".part"))
            unlink(path);
    }
    return true;
}

bool store_open(const char *folder, bool as_shard, Store *store, Failure *failure) {
    if (!make_private_folder(folder, failure))
        return false;
    store->folder = allocated(realpath(folder, NULL));
    if (!lock(folder, as_shard, failure) || !read_seed(store, !as_shard, failure))
        return false;
    return as_shard || (prepare(store, ".", failure) && prepare(store, "results", failure) &&
                        prepare(store, "feedback", failure));
}

// Findings come from the student's process, so their texts are cut.
static void copy_keys(cJSON *to, const cJSON *from, const char *const *keys) {
    for (; *keys; keys++) {
        const cJSON *value = json_get(from, *keys);
        if (cJSON_IsString(value))
            json_set_text(to, *keys, "%.1000s", value->valuestring);
        else if (value && !value->child)
            json_set(to, *keys, cJSON_Duplicate(value, false));
    }
}
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void add_new_findings(cJSON *findings, const cJSON *result) {
    const cJSON *finding, *known;
    cJSON_ArrayForEach (finding, json_get(result, "findings")) {
        bool is_new = cJSON_GetArraySize(findings) < MOST_FINDINGS;
        cJSON_ArrayForEach (known, findings)
            is_new &= strcmp(json_text(known, "kind"), json_text(finding, "kind")) != 0 ||
                      strcmp(json_text(known, "severity"), json_text(finding, "severity")) != 0;
        if (is_new)
            copy_keys(json_append_object(findings), finding, KEYS("kind", "severity", "message"));
    }
}

static void add_first_error(cJSON *summary, const char *compiler_output) {
    const char *error = strstr(compiler_output, "error: ");
    if (error) {
        error += strlen("error: ");
        int length = (int)strcspn(error, "\n");
        json_set_text(summary, "compile_error", "%.*s", length < 200 ? length : 200, error);
    }
}

static cJSON *summarise(const cJSON *record) {
    cJSON *summary = allocated(cJSON_CreateObject());
    copy_keys(summary, record,
              KEYS("format", "assignment", "file", "device", "device_name", "status", "score",
                   "max_score", "solution_exists", "message", "retry"));
    add_first_error(summary, json_text(record, "compiler_output"));
    cJSON *marks = cJSON_AddArrayToObject(summary, "marks");
    cJSON *cases = cJSON_AddArrayToObject(summary, "cases");
    cJSON *findings = cJSON_AddArrayToObject(summary, "findings");
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(record, "marks"))
        copy_keys(json_append_object(marks), item,
                  KEYS("name", "kind", "status", "points", "max_points", "message"));
    cJSON_ArrayForEach (item, json_get(record, "cases")) {
        copy_keys(json_append_object(cases), item, KEYS("name", "label", "status", "message"));
        add_new_findings(findings, item);
    }
    return summary;
}

static char *result_path(const Store *store, const Student *student) {
    return text_format("%s/results/%s.json", store->folder, student->key);
}

static char *page_path(const Store *store, const Student *student) {
    return text_format("%s/feedback/%s.html", store->folder, student->key);
}

bool store_save(const Store *store, const Student *student, const Record *record,
                uint64_t fingerprint, Failure *failure) {
    OWNED char *result = result_path(store, student);
    OWNED char *page = page_path(store, student);
    OWNED_JSON *json = record_to_json(record);
    if (record->machine_failed)
        json_set_flag(json, "retry", true);
    OWNED_JSON *summary = summarise(json);
    json_set_text(summary, "fingerprint", "%016" PRIx64, fingerprint);
    // In this order, no interruption leaves a result beside another version's page.
    unlink(result);
    return page_write(record, page, failure) && json_write(result, summary, failure);
}

cJSON *store_load(const Store *store, const Student *student, uint64_t fingerprint) {
    Failure failure;
    struct stat facts;
    OWNED char *path = result_path(store, student);
    OWNED char *page = page_path(store, student);
    cJSON *result = json_read(path, &failure);
    if (strtoull(json_text(result, "fingerprint"), NULL, 16) == fingerprint &&
        stat(page, &facts) == 0 && facts.st_size > 0)
        return result;
    cJSON_Delete(result);
    return NULL;
}

size_t store_result_count(const Store *store) {
    Failure failure;
    OWNED char *folder = path_join(store->folder, "results");
    OWNED_STRINGS names = {0};
    folder_list(folder, &names, &failure);
    return names.count;
}
