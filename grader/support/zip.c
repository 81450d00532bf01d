#include "support/zip.h"

#include "support/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_ZIP = 1 << 30 };

struct Zip {
    struct archive *archive;
    size_t room;
    Failure *failure;
};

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

bool zip_add_text(Zip *zip, const char *name, const char *text) {
    return add_bytes(zip, name, text, strlen(text), false);
}

static bool add_file(Zip *zip, const char *name, const char *path) {
    size_t size;
    OWNED char *bytes = file_read(path, zip->room, &size, zip->failure);
    zip->room -= bytes ? size : 0;
    return bytes && add_bytes(zip, name, bytes, size, access(path, X_OK) == 0);
}

bool zip_add_tree(Zip *zip, const char *name, const char *path) {
    OWNED_STRINGS names = {0};
    if (!is_folder(path))
        return add_file(zip, name, path);
    bool added = folder_list(path, &names, zip->failure);
    for (size_t i = 0; added && i < names.count; i++) {
        OWNED char *inner_name = text_format("%s%s%s", name, *name ? "/" : "", names.items[i]);
        OWNED char *inner_path = path_join(path, names.items[i]);
        added = zip_add_tree(zip, inner_name, inner_path);
    }
    return added;
}

char *zip_make(bool (*fill)(Zip *, const void *context), const void *context, size_t *size,
               Failure *failure) {
    // libarchive marks names as UTF-8 only in such a locale.
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), previous = uselocale(utf8);
    char *bytes = NULL;
    FILE *out = allocated(open_memstream(&bytes, size));
    Zip zip = {allocated(archive_write_new()), .room = LARGEST_ZIP, .failure = failure};
    archive_write_set_format_zip(zip.archive);
    archive_write_set_bytes_in_last_block(zip.archive, 1);
    archive_write_open_FILE(zip.archive, out);
    bool whole = fill(&zip, context);
    archive_write_free(zip.archive);
    fclose(out);
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    if (whole)
        return allocated(bytes);
    free(bytes);
    return NULL;
}

bool zip_write(const char *path, const OutputKind *kind, bool (*fill)(Zip *, const void *context),
               const void *context, Failure *failure) {
    size_t size;
    OWNED char *bytes = zip_make(fill, context, &size, failure);
    return bytes && output_write(path, kind, bytes, size, failure);
}

char *zip_first_name(const char *path) {
    enum { BLOCK_BYTES = 16 << 10 };
    struct archive *archive = allocated(archive_read_new());
    struct archive_entry *entry;
    archive_read_support_format_zip(archive);
    bool found = archive_read_open_filename(archive, path, BLOCK_BYTES) == ARCHIVE_OK &&
                 archive_read_next_header(archive, &entry) >= ARCHIVE_WARN &&
                 archive_entry_pathname(entry);
    char *name = found ? text_copy(archive_entry_pathname(entry)) : NULL;
    archive_read_free(archive);
    return name;
}
