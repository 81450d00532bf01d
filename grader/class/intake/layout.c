#include "class/intake/layout.h"

#include "class/intake/lms_names.h"
#include "support/arena.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// People zip the folder that holds the class. One student's folder holds one source, though.
static size_t wrapper_length(const Uploads *entries) {
    const char *first = entries->count ? entries->items[0].name : "";
    size_t length = strcspn(first, "/") + 1, programs = 0;
    bool has_lms_name = false;
    OWNED_LMS_NAME top = lms_name_parse(first, false, false);
    if (top.origin != FROM_FOLDER)
        return 0;
    FOR_EACH (entry, *entries) {
        if (strncmp(entry->name, first, length) != 0)
            return 0;
        OWNED_LMS_NAME inner = lms_name_parse(entry->name + length, false, true);
        has_lms_name |= origin_is_lms(inner.origin);
        programs += entry->kind == UPLOAD_SOURCE || entry->kind == UPLOAD_CUDA ||
                    upload_is_container(entry);
    }
    return has_lms_name || programs > 1 ? length : 0;
}

void layout_unwrap_archive(Uploads *entries) {
    for (size_t length; (length = wrapper_length(entries));) {
        Uploads inner = {0};
        FOR_EACH (entry, *entries)
            if (entry->name[length])
                uploads_add(&inner, entry, entry->name + length);
        uploads_free(entries);
        *entries = inner;
    }
}

// Unzipping a download often makes a folder of its own.
static bool holds_lms_download(const Upload *entry) {
    OWNED_UPLOADS inside = {0};
    OWNED_LMS_NAME own = lms_name_parse(entry->name, true, false);
    if (entry->kind != UPLOAD_FOLDER || origin_is_lms(own.origin) ||
        !uploads_list_folder(entry->path, NULL, &inside, &(Failure){0}))
        return false;
    FOR_EACH (upload, inside) {
        OWNED_LMS_NAME parsed = lms_name_parse(upload->name, upload->kind == UPLOAD_FOLDER, true);
        if (origin_is_lms(parsed.origin))
            return true;
    }
    return false;
}

bool layout_list_folder(const char *folder, const Strings *not_students, Uploads *entries,
                        Failure *failure) {
    OWNED_UPLOADS all = {0};
    if (!uploads_list_folder(folder, NULL, &all, failure))
        return false;
    FOR_EACH (entry, all)
        if (!strings_contain(not_students, entry->path))
            uploads_add(entries, entry, entry->name);
    if (entries->count != 1 || !holds_lms_download(&entries->items[0]))
        return true;
    OWNED char *inner = text_copy(entries->items[0].path);
    uploads_free(entries);
    return layout_list_folder(inner, not_students, entries, failure);
}

// A name of the form NAME_ID_FILEID_FILE.
typedef struct {
    size_t entry;
    const char *name, *id;
    unsigned long long file_id;
    unsigned long long third_number; // where FILE starts with "digits_", else 0
} CanvasName;

typedef LIST_OF(CanvasName) CanvasNames;

static int by_id_and_name(const void *left, const void *right) {
    const CanvasName *a = left, *b = right;
    return strcmp(a->id, b->id) ?: strcmp(a->name, b->name);
}

static int by_file_id(const void *left, const void *right) {
    const CanvasName *a = left, *b = right;
    return (a->file_id > b->file_id) - (a->file_id < b->file_id);
}

// In Canvas an id has one name, and each file has an id of its own. A student who was renamed
// between two downloads breaks that once. Course numbers, years and attempts break it throughout.
static bool numbers_are_ids(CanvasNames *names) {
    size_t shared_ids = 0, shared_file_ids = 0;
    CanvasName *items = names->items;
    qsort(items, names->count, sizeof *items, by_id_and_name);
    for (size_t i = 1; i < names->count; i++)
        shared_ids += strcmp(items[i].id, items[i - 1].id) == 0 &&
                      strcmp(items[i].name, items[i - 1].name) != 0;
    qsort(items, names->count, sizeof *items, by_file_id);
    for (size_t i = 1; i < names->count; i++)
        shared_file_ids += items[i].file_id && items[i].file_id == items[i - 1].file_id;
    return 2 * shared_ids < names->count && 2 * shared_file_ids < names->count;
}

// team_1_123_4567_a.cu could be user 1's file 123, or the file 4567 of the group "team_1" under
// user 123. A site has more files than users, so the second reading needs the larger third number.
static bool has_two_readings(const CanvasName *name) {
    return name->third_number > name->file_id;
}

// How many doublings lie between two numbers.
static double distance(unsigned long long a, unsigned long long b) {
    return fabs(log2((double)a / (double)b));
}

// The files of one download were numbered within days of each other, so any file with only one
// reading settles it. Without one, the file id must at least be near a number of someone else's,
// and the name must not be one that numbered groups share.
static bool first_reading_holds(const CanvasName *name, const CanvasNames *names) {
    bool name_is_shared = false, has_neighbour = false;
    FOR_EACH (other, *names) {
        if (other->file_id && !has_two_readings(other))
            return distance(name->file_id, other->file_id) <
                   distance(name->third_number, other->file_id);
        if (!other->file_id || strcmp(other->id, name->id) == 0)
            continue;
        name_is_shared |= strcmp(other->name, name->name) == 0;
        has_neighbour |= distance(name->file_id, other->file_id) < 1 ||
                         distance(name->file_id, other->third_number) < 1;
    }
    return has_neighbour && !name_is_shared;
}

// team_1_123_text.html is what a group typed into the form, and not user 1's file.
static bool is_form_entry(const LmsName *parsed) {
    return parsed->version &&
           (strcmp(parsed->file, "text.html") == 0 || strcmp(parsed->file, "link.html") == 0);
}

static unsigned long long leading_number(const char *file) {
    char *end;
    unsigned long long number = strtoull(file, &end, 10);
    return isdigit((unsigned char)file[0]) && *end == '_' ? number : 0;
}

bool *layout_find_canvas_names(const Uploads *entries) {
    OWNED_ARENA arena = {0};
    CanvasNames names = {0};
    bool *is_canvas = allocated(calloc(entries->count + 1, sizeof(bool)));
    for (size_t i = 0; i < entries->count; i++) {
        const Upload *entry = &entries->items[i];
        OWNED_LMS_NAME parsed = lms_name_parse(entry->name, entry->kind == UPLOAD_FOLDER, true);
        is_canvas[i] = parsed.origin == FROM_CANVAS_ANONYMOUS;
        if (parsed.origin == FROM_CANVAS && !is_form_entry(&parsed))
            *LIST_ADD(&arena, names) =
                (CanvasName){i, arena_copy(&arena, parsed.name), arena_copy(&arena, parsed.id),
                             parsed.version, leading_number(parsed.file)};
    }
    if (names.count && numbers_are_ids(&names))
        FOR_EACH (name, names)
            is_canvas[name->entry] = !has_two_readings(name) || first_reading_holds(name, &names);
    return is_canvas;
}

// Titles and usernames may both hold underscores, so the title is what all the names share.
size_t layout_blackboard_title_length(const Uploads *entries) {
    const char *first = NULL;
    size_t shared = 0;
    FOR_EACH (entry, *entries) {
        OWNED_LMS_NAME parsed = lms_name_parse(entry->name, entry->kind == UPLOAD_FOLDER, false);
        if (parsed.origin != FROM_BLACKBOARD)
            continue;
        if (!first) {
            first = entry->name;
            shared = strlen(parsed.id);
        }
        size_t same = 0;
        while (same < shared && parsed.id[same] == first[same] && parsed.id[same + 1])
            same++;
        shared = same;
    }
    const char *underscore = first ? memrchr(first, '_', shared) : NULL;
    return underscore ? (size_t)(underscore + 1 - first) : 0;
}
