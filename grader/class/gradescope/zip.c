// The autograder zip: two scripts, wb's source, and either an assignment's name or its folder.
#include "class/gradescope/gradescope.h"

#include "class/built_in.h"
#include "class/intake/unpack.h"
#include "support/layout.h"
#include "support/output.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_ZIP = 1 << 30 };

typedef struct {
    struct archive *archive;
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

static bool add_tree(Zip *zip, const char *name, const char *path) {
    OWNED_STRINGS names = {0};
    if (!is_folder(path))
        return add_file(zip, name, path);
    bool added = folder_list(path, &names, zip->failure);
    for (size_t i = 0; added && i < names.count; i++) {
        OWNED char *inner_name = text_format("%s%s%s", name, *name ? "/" : "", names.items[i]);
        OWNED char *inner_path = path_join(path, names.items[i]);
        added = add_tree(zip, inner_name, inner_path);
    }
    return added;
}

static bool add_own_assignment(Zip *zip, const Assignment *assignment, const char *include) {
    TEMPORARY char *folder = folder_make_temporary(zip->failure);
    OWNED char *copy = folder ? path_join(folder, "assignment") : NULL;
    return copy && gradescope_copy_assignment(assignment, include, copy, zip->failure) &&
           add_tree(zip, "assignment", copy);
}

static bool add_everything(Zip *zip, const Assignment *assignment, const char *wanted_file,
                           const char *include) {
    OWNED char *kit = layout_path("share/wb/gradescope");
    bool built_in = assignment_is_built_in(assignment);
    OWNED char *name = text_shell_word(built_in ? assignment->name : "./assignment");
    OWNED char *file = text_shell_word(wanted_file ? wanted_file : "");
    OWNED char *settings = text_format("assignment=%s\nfile=%s\n", name, file);
    return add_tree(zip, "", kit) && add_text(zip, "settings.sh", settings) &&
           (built_in || add_own_assignment(zip, assignment, include));
}

static bool is_autograder(const char *path) {
    static const char *const parts[] = {"run_autograder", "settings.sh", "wb-source.tar.gz"};
    OWNED_UPLOADS entries = {0};
    OWNED_STRINGS names = {0};
    if (!unpack_list(path, SIZE_MAX, &entries, &(Failure){0}))
        return false;
    FOR_EACH (entry, entries)
        strings_add(&names, "%s", entry->name);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!strings_contain(&names, parts[i]))
            return false;
    return true;
}

static const OutputKind AUTOGRADER = {"an autograder that wb wrote", is_autograder, false};

bool gradescope_write_zip(const Assignment *assignment, const char *wanted_file,
                          const char *include, const char *path, Failure *failure) {
    if (!output_check(path, &AUTOGRADER, failure))
        return false;
    OWNED char *bytes = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&bytes, &size));
    Zip zip = {allocated(archive_write_new()), .room = LARGEST_ZIP, .failure = failure};
    archive_write_set_format_zip(zip.archive);
    archive_write_set_bytes_in_last_block(zip.archive, 1);
    archive_write_open_FILE(zip.archive, out);
    bool whole = add_everything(&zip, assignment, wanted_file, include);
    archive_write_free(zip.archive);
    fclose(out);
    return whole && output_write(path, &AUTOGRADER, allocated(bytes), size, failure);
}
