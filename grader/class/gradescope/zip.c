// The autograder zip: two scripts, wb's source, and either an assignment's name or its folder.
#include "class/gradescope/gradescope.h"

#include "support/files.h"
#include "support/json.h"
#include "support/layout.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_ZIP = 1 << 30, DEEPEST_FOLDER = 20 };

typedef struct {
    struct archive *archive;
    Strings left_out; // absolute paths
    size_t room;
    Failure *failure;
} Zip;

static bool add_bytes(Zip *zip, const char *name, const char *bytes, size_t size, bool executable) {
    struct archive_entry *entry = allocated(archive_entry_new());
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | (executable ? 0755 : 0644));
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, time(NULL), 0);
    bool added = archive_write_header(zip->archive, entry) >= ARCHIVE_WARN &&
                 archive_write_data(zip->archive, bytes, size) == (la_ssize_t)size;
    archive_entry_free(entry);
    return added || fail(zip->failure, "%s", archive_error_string(zip->archive));
}

static bool add_text(Zip *zip, const char *name, const char *text) {
    return add_bytes(zip, name, text, strlen(text), false);
}

static bool add_file(Zip *zip, const char *name, const char *path) {
    size_t size;
    OWNED char *bytes = file_read(path, zip->room, &size, zip->failure);
    zip->room -= bytes ? size : 0;
    return bytes && add_bytes(zip, name, bytes, size, access(path, X_OK) == 0);
}

static bool add_tree(Zip *zip, const char *name, const char *path, int depth) {
    OWNED char *real = realpath(path, NULL);
    OWNED_STRINGS names = {0};
    if (real && strings_contain(&zip->left_out, real))
        return true;
    if (!is_folder(path))
        return add_file(zip, name, path);
    if (depth > DEEPEST_FOLDER)
        return fail(zip->failure, "%s is nested too deep", path);
    bool added = folder_list(path, &names, zip->failure);
    for (size_t i = 0; added && i < names.count; i++) {
        OWNED char *inner_name = text_format("%s%s%s", name, *name ? "/" : "", names.items[i]);
        OWNED char *inner_path = path_join(path, names.items[i]);
        added = add_tree(zip, inner_name, inner_path, depth + 1);
    }
    return added;
}

static void leave_out(Zip *zip, const char *path) {
    OWNED char *real = path ? realpath(path, NULL) : NULL;
    if (real)
        strings_add(&zip->left_out, "%s", real);
}

// What the assignment keeps elsewhere travels too, and its assignment.json says where.
static bool add_outside_part(Zip *zip, const char *key, const char *path, cJSON *json) {
    const char *stated = json_text(json, key);
    if (stated[0] != '/' && !strstr(stated, ".."))
        return true;
    OWNED char *name = text_format("outside/%s", key);
    json_set_text(json, key, "../%s", name);
    return add_tree(zip, name, path, 0);
}

static bool add_own_assignment(Zip *zip, const Assignment *assignment) {
    OWNED char *description = path_join(assignment->folder, "assignment.json");
    leave_out(zip, description);
    leave_out(zip, assignment->solution);
    leave_out(zip, assignment->mistakes);
    OWNED_JSON *json = json_read(description, zip->failure);
    if (!json || !add_outside_part(zip, "generator", assignment->generator, json) ||
        !add_outside_part(zip, "datasets", assignment->datasets, json))
        return false;
    json_set_text(json, "name", "%s", assignment->name);
    OWNED char *text = allocated(cJSON_Print(json));
    return add_text(zip, "assignment/assignment.json", text) &&
           add_tree(zip, "assignment", assignment->folder, 0);
}

static bool is_built_in(const Assignment *assignment) {
    OWNED char *installed = layout_path("share/wb/assignments");
    OWNED char *path = path_join(installed, assignment->name);
    OWNED char *ours = realpath(path, NULL);
    OWNED char *given = realpath(assignment->folder, NULL);
    return ours && given && strcmp(ours, given) == 0;
}

static bool add_everything(Zip *zip, const Assignment *assignment, const char *wanted_file) {
    OWNED char *kit = layout_path("share/wb/gradescope");
    bool built_in = is_built_in(assignment);
    OWNED char *name = text_shell_word(built_in ? assignment->name : "./assignment");
    OWNED char *file = text_shell_word(wanted_file ? wanted_file : "");
    OWNED char *settings = text_format("assignment=%s\nfile=%s\n", name, file);
    return add_tree(zip, "", kit, 0) && add_text(zip, "settings.sh", settings) &&
           (built_in || add_own_assignment(zip, assignment));
}

bool gradescope_write_zip(const Assignment *assignment, const char *wanted_file, const char *path,
                          Failure *failure) {
    OWNED char *bytes = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&bytes, &size));
    Zip zip = {allocated(archive_write_new()), .room = LARGEST_ZIP, .failure = failure};
    leave_out(&zip, path);
    archive_write_set_format_zip(zip.archive);
    archive_write_set_bytes_in_last_block(zip.archive, 1);
    archive_write_open_FILE(zip.archive, out);
    bool whole = add_everything(&zip, assignment, wanted_file);
    archive_write_free(zip.archive);
    strings_free(&zip.left_out);
    fclose(out);
    return whole && file_write(path, allocated(bytes), size, failure);
}
