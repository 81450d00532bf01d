#include "class/intake/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 200000, LONGEST_NAME = 1000 };

typedef struct {
    struct archive *archive;
    struct archive_entry *entry;
    locale_t utf8, previous; // libarchive gives names in the locale's encoding
    int status;
} Reader;

static void reader_close(Reader *reader) {
    archive_read_free(reader->archive);
    uselocale(reader->previous);
    if (reader->utf8)
        freelocale(reader->utf8);
}
#define OWNED_READER __attribute__((cleanup(reader_close))) Reader

static Reader reader_open(const char *path) {
    Reader reader = {.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)};
    reader.previous = uselocale(reader.utf8);
    reader.archive = allocated(archive_read_new());
    archive_read_support_format_zip(reader.archive);
    archive_read_support_format_tar(reader.archive);
    archive_read_support_filter_gzip(reader.archive);
    archive_read_support_filter_bzip2(reader.archive);
    archive_read_support_filter_xz(reader.archive);
    reader.status = archive_read_open_filename(reader.archive, path, 1 << 16);
    return reader;
}

static bool is_sound(int status) {
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static bool reader_next(Reader *reader) {
    if (is_sound(reader->status))
        reader->status = archive_read_next_header(reader->archive, &reader->entry);
    return is_sound(reader->status);
}

// Drops "." and empty parts, and ends with a slash where clutter begins.
static char *tidy_name(const char *raw, bool *escapes) {
    char *name = allocated(calloc(strlen(raw) + 2, 1)), *end = name;
    for (size_t length; *(raw += strspn(raw, "/\\")); raw += length) {
        length = strcspn(raw, "/\\");
        bool is_dots = length <= 2 && strspn(raw, ".") == length;
        *escapes |= is_dots && length == 2;
        if (is_dots)
            continue;
        if (upload_is_clutter(raw, length))
            break;
        end = mempcpy(end, raw, length);
        if (raw[length])
            *end++ = '/';
    }
    return name;
}

static const char *entry_problem(struct archive_entry *entry, const char *raw, bool escapes) {
    if (escapes || raw[0] == '/')
        return "points outside its archive";
    if (strlen(raw) > LONGEST_NAME)
        return "has too long a name";
    if (archive_entry_is_encrypted(entry))
        return "is encrypted";
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return "is a link or a device";
    return NULL;
}

static void add_entry(Uploads *entries, struct archive_entry *entry, size_t position) {
    const char *raw = archive_entry_pathname(entry);
    // Numbered, so that two such entries are not taken for one student's.
    OWNED char *unreadable = text_format("unreadable name %zu", position + 1);
    OWNED char *stated = text_format("%.*s%s", LONGEST_NAME + 1, raw ? raw : unreadable,
                                     archive_entry_filetype(entry) == AE_IFDIR ? "/" : "");
    bool escapes = false;
    OWNED char *name = tidy_name(stated, &escapes);
    Upload upload = {.position = position};
    if (!text_ends_with(name, "/")) {
        upload.kind = upload_kind(name);
        upload.size = (size_t)archive_entry_size(entry);
        upload.problem = entry_problem(entry, stated, escapes);
    } else if (entries->count && !strcmp(entries->items[entries->count - 1].name, name)) {
        return; // an empty folder is kept, once, because it may be all that a student has
    }
    if (*name)
        uploads_add(entries, &upload, name);
}

bool unpack_list(const char *archive, size_t most_bytes, Uploads *entries, Failure *failure) {
    OWNED_READER reader = reader_open(archive);
    for (size_t position = 0, room = most_bytes; reader_next(&reader); position++) {
        size_t size = (size_t)archive_entry_size(reader.entry);
        if (size > room)
            return fail(failure, "would unpack to more than %zu MB", most_bytes >> 20);
        if (position >= MOST_ENTRIES)
            return fail(failure, "has more than %d entries", MOST_ENTRIES);
        room -= size;
        add_entry(entries, reader.entry, position);
    }
    const char *cause = archive_error_string(reader.archive);
    return reader.status == ARCHIVE_EOF ||
           fail(failure, "is not a whole zip or tar archive (%s)", cause ? cause : "it ends early");
}

static bool unpack_entry(Reader *reader, Upload *upload, const char *folder, Failure *failure) {
    // One byte more than declared shows an entry that lies about its size.
    OWNED char *bytes = allocated(malloc(upload->size + 1));
    la_ssize_t size = archive_read_data(reader->archive, bytes, upload->size + 1);
    if (size != (la_ssize_t)upload->size)
        return true;
    upload->problem = NULL;
    upload->path = text_format("%s/%zu", folder, upload->position);
    return file_write(upload->path, bytes, upload->size, failure);
}

static int by_position(const void *left, const void *right) {
    size_t a = (*(Upload *const *)left)->position, b = (*(Upload *const *)right)->position;
    return (a > b) - (a < b);
}

bool unpack_entries(const char *archive, Upload **wanted, size_t count, const char *folder,
                    Failure *failure) {
    for (size_t i = 0; i < count; i++)
        wanted[i]->problem = "is damaged in its archive";
    if (count > 0)
        qsort(wanted, count, sizeof(Upload *), by_position);
    OWNED_READER reader = reader_open(archive);
    size_t next = 0;
    for (size_t position = 0; next < count && reader_next(&reader); position++)
        for (const Upload *first = wanted[next]; next < count && wanted[next]->position == position;
             next++) {
            if (wanted[next] == first && !unpack_entry(&reader, wanted[next], folder, failure))
                return false;
            if (wanted[next] != first && first->path) { // one entry under two names
                wanted[next]->path = text_copy(first->path);
                wanted[next]->problem = NULL;
            }
        }
    return true;
}
