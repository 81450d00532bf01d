#include "class/store/store.h"

#include "class/store/fingerprint.h"
#include "class/store/seeds.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const INNER_FOLDERS[] = {"results", "feedback", "seeds"};

// An instructor's edits to grades.csv, or a worksheet saved as moodle.csv, must not be lost.
static bool check_replaceable(const Manifest *manifest, const char *folder, const char *name,
                              Failure *failure) {
    OWNED char *path = path_join(folder, name);
    struct stat facts;
    if (stat(path, &facts) != 0 ||
        (S_ISREG(facts.st_mode) &&
         (!facts.st_size || manifest_has_written(manifest, folder, name))))
        return true;
    if (!manifest->is_grading_folder)
        return fail(failure, "%s has a %s that wb did not write: name a new folder for --out",
                    folder, name);
    return fail(failure,
                "%s is not as wb wrote it, so it is not replaced: rename or delete it, and run "
                "this again",
                path);
}

bool store_inspect(const char *folder, const Assignment *assignment, const Strings *outputs,
                   Manifest *manifest, Failure *failure) {
    struct stat facts;
    bool exists = stat(folder, &facts) == 0;
    if (exists && !S_ISDIR(facts.st_mode))
        return fail(failure, "%s is a file: name a folder for --out", folder);
    if (exists && (facts.st_mode & S_ISVTX))
        return fail(failure, "%s is open to every user: name a new folder for --out", folder);
    if (!manifest_read(folder, manifest, failure) ||
        !manifest_check_assignment(manifest, folder, assignment, failure))
        return false;
    for (size_t i = 0; !manifest->is_grading_folder && i < COUNT_OF(INNER_FOLDERS); i++)
        if (!check_replaceable(manifest, folder, INNER_FOLDERS[i], failure))
            return false;
    FOR_EACH (name, *outputs)
        if (!check_replaceable(manifest, folder, *name, failure))
            return false;
    return true;
}

// A folder that exists keeps its mode, so all that wb puts in it is closed to other users instead.
static bool make_private_folder(const char *folder, Failure *failure) {
    bool is_new = !is_folder(folder);
    if (!folder_make(folder, failure))
        return false;
    umask(umask(0) | S_IRWXO);
    return !is_new || chmod(folder, S_IRWXU) == 0 ||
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

// A file is written as NAME.PID.part and then renamed, so a killed run can leave one behind.
static void remove_drafts(const char *folder, const char *name) {
    OWNED char *pattern = text_format("%s.+([0-9]).part", name);
    OWNED_STRINGS names = {0};
    folder_list(folder, &names, &(Failure){0});
    for (size_t i = 0; i < names.count; i++) {
        OWNED char *path = path_join(folder, names.items[i]);
        if (fnmatch(pattern, names.items[i], FNM_EXTMATCH) == 0)
            unlink(path);
    }
}

static bool prepare_inner_folders(const Store *store, Failure *failure) {
    remove_drafts(store->folder, "@(grading|seed).json");
    for (size_t i = 0; i < COUNT_OF(INNER_FOLDERS); i++) {
        OWNED char *folder = path_join(store->folder, INNER_FOLDERS[i]);
        if (!folder_make(folder, failure))
            return false;
        remove_drafts(folder, "*");
    }
    return true;
}

bool store_open(const char *folder, const Assignment *assignment, const LastingOptions *options,
                bool as_shard, Store *store, Failure *failure) {
    Manifest *manifest = &store->manifest;
    if (!make_private_folder(folder, failure))
        return false;
    store->folder = allocated(realpath(folder, NULL));
    // Another run may have held the lock since store_inspect.
    if (!lock(folder, as_shard, failure) || !manifest_read(folder, manifest, failure) ||
        !manifest_check_assignment(manifest, folder, assignment, failure))
        return false;
    manifest_set_assignment(manifest, assignment);
    manifest->options = *options;
    // Shards run side by side, so only one that finds a new folder writes to its top.
    if ((!as_shard || !manifest->is_grading_folder) && !manifest_write(folder, manifest, failure))
        return false;
    manifest->is_grading_folder = true;
    return (as_shard || prepare_inner_folders(store, failure)) &&
           seed_of_round(store->folder, 0, &store->seed, failure);
}

void store_free(Store *store) {
    free(store->folder);
    manifest_free(&store->manifest);
}

static char *result_path(const Store *store, const Student *student) {
    return text_format("%s/results/%s.json", store->folder, student->key);
}

char *store_page_path(const Store *store, const Student *student) {
    return text_format("%s/feedback/%s.html", store->folder, student->key);
}

static bool make_parent(const char *path, Failure *failure) {
    OWNED char *folder = path_folder(path);
    return folder_make(folder, failure);
}

// A result counts only with its page. In this order, no interruption leaves it beside another
// version's page, and no page shows data that the folder has forgotten showing.
bool store_save(const Store *store, const Student *student, const StoredResult *result,
                const char *page, Failure *failure) {
    OWNED char *result_file = result_path(store, student);
    OWNED char *page_file = store_page_path(store, student);
    store_remove_page(store, student);
    return make_parent(result_file, failure) && make_parent(page_file, failure) &&
           result_write(result_file, store->manifest.assignment, result, failure) &&
           file_write(page_file, page, strlen(page), failure);
}

bool store_load(const Store *store, const Student *student, Arena *arena, StoredResult *result) {
    OWNED char *path = result_path(store, student);
    return result_read(path, arena, result);
}

bool store_has_page(const Store *store, const Student *student) {
    OWNED char *path = store_page_path(store, student);
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_size > 0;
}

void store_remove_page(const Store *store, const Student *student) {
    OWNED char *path = store_page_path(store, student);
    if (is_file(path))
        unlink(path);
}

bool store_publish(Store *store, const StoreFile *files, size_t count, unsigned rounds,
                   Failure *failure) {
    Manifest *manifest = &store->manifest;
    for (size_t i = 0; i < count; i++) {
        if (!check_replaceable(manifest, store->folder, files[i].name, failure))
            return false;
        manifest_note_written(
            manifest, store->folder, files[i].name,
            fingerprint_bytes(FINGERPRINT_START, files[i].text, files[i].size + 1));
    }
    if (rounds > manifest->rounds_published)
        manifest->rounds_published = rounds;
    if (!manifest_write(store->folder, manifest, failure))
        return false;
    for (size_t i = 0; i < count; i++) {
        OWNED char *path = path_join(store->folder, files[i].name);
        remove_drafts(store->folder, files[i].name);
        if (!file_write(path, files[i].text, files[i].size, failure))
            return false;
    }
    return true;
}

bool store_adopt(Store *store, const char *name, Failure *failure) {
    OWNED char *path = path_join(store->folder, name);
    manifest_note_written(&store->manifest, store->folder, name,
                          fingerprint_file(FINGERPRINT_START, path));
    return manifest_write(store->folder, &store->manifest, failure);
}
