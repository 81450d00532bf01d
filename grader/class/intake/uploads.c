#include "class/intake/uploads.h"

#include "compile/language.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_SOURCE = 4 << 20,
    ALL_SOURCES = 32 << 20,
    ALL_ARCHIVES = 64 << 20,
    ALL_OTHERS = 2 << 20,
    MOST_FILES = 5000,
};

static const struct {
    UploadKind kind;
    const char *extensions;
} KINDS[] = {
    {UPLOAD_ARCHIVE, " zip tar tgz gz bz2 xz "},
    {UPLOAD_NOTEBOOK, " ipynb "},
    {UPLOAD_IGNORED, " a doc docx exe html jpeg jpg json log md npy o out pbm pdf pgm png "
                     "ppm raw so "},
};

UploadKind upload_kind(const char *name) {
    Language language = language_of(name);
    if (language == LANGUAGE_CUDA)
        return UPLOAD_CUDA;
    if (language_is_code(name))
        return language == LANGUAGE_HEADER ? UPLOAD_HEADER : UPLOAD_SOURCE;
    const char *dot = strrchr(path_name(name), '.');
    if (!dot)
        return UPLOAD_OTHER;
    OWNED char *word = text_format(" %s ", dot + 1);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (strcasestr(KINDS[i].extensions, word))
            return KINDS[i].kind;
    return UPLOAD_OTHER;
}

bool upload_is_document(const char *name) {
    return upload_kind(name) == UPLOAD_IGNORED || upload_kind(name) == UPLOAD_NOTEBOOK;
}

bool upload_is_answers(const char *name) {
    const char *dot = strrchr(path_name(name), '.');
    return dot && (strcasecmp(dot, ".md") == 0 || strcasecmp(dot, ".txt") == 0) &&
           strcasestr(path_name(name), "answers");
}

bool upload_is_code(const Upload *upload) {
    return upload->kind == UPLOAD_HEADER || upload->kind == UPLOAD_SOURCE ||
           upload->kind == UPLOAD_CUDA;
}

bool upload_is_container(const Upload *upload) {
    return upload->kind == UPLOAD_ARCHIVE || upload->kind == UPLOAD_NOTEBOOK;
}

bool upload_is_clutter(const char *part, size_t length) {
    static const char *const names[] = {"__MACOSX", "CMakeFiles", "Thumbs.db", "desktop.ini"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncmp(part, names[i], length) == 0)
            return true;
    return part[0] == '.';
}

Upload *uploads_add(Uploads *list, const Upload *upload, const char *name) {
    Upload copy = *upload;
    copy.name = text_copy(name);
    copy.path = upload->path ? text_copy(upload->path) : NULL;
    list->items = allocated(reallocarray(list->items, list->count + 1, sizeof copy));
    list->items[list->count] = copy;
    return &list->items[list->count++];
}

void uploads_free(Uploads *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].path);
    }
    free(list->items);
    *list = (Uploads){0};
}

static bool is_file_within(const char *path, const char *root) {
    OWNED char *target = realpath(path, NULL);
    OWNED char *inside = root ? text_format("%s/", root) : NULL;
    return target && inside && text_starts_with(target, inside) && is_file(target);
}

static Upload examine(char *path, const char *root) {
    Upload upload = {.path = path, .kind = upload_kind(path)};
    struct stat facts;
    if (lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode) && !is_file_within(path, root))
        upload.problem = "is a link, which could lead to anyone's file";
    else if (stat(path, &facts) != 0 || access(path, R_OK) != 0)
        upload.problem = "cannot be read";
    else if (S_ISDIR(facts.st_mode))
        upload.kind = UPLOAD_FOLDER;
    else if (!S_ISREG(facts.st_mode))
        upload.problem = "is not a plain file";
    else
        upload.size = (size_t)facts.st_size;
    return upload;
}

bool uploads_list_folder(const char *folder, const char *root, Uploads *list, Failure *failure) {
    OWNED_STRINGS names = {0};
    if (!folder_list(folder, &names, failure))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (upload_is_clutter(names.items[i], strlen(names.items[i])))
            continue;
        OWNED char *path = path_join(folder, names.items[i]);
        Upload upload = examine(path, root);
        uploads_add(list, &upload, names.items[i]);
    }
    return true;
}

typedef struct {
    Uploads chosen;
    size_t source_bytes, archive_bytes, other_bytes;
    size_t room_for_answers; // in files
} Selection;

static bool spend(size_t *spent, size_t size, size_t limit) {
    bool fits = size <= limit - *spent;
    *spent += fits ? size : 0;
    return fits;
}

static const char *size_problem(Selection *selection, const Upload *upload) {
    if (upload_is_container(upload))
        return spend(&selection->archive_bytes, upload->size, ALL_ARCHIVES)
                   ? NULL
                   : "is past the limit of 64 MB for a student's archives and notebooks";
    if (upload->size > LARGEST_SOURCE)
        return "is past the limit of 4 MB for a source file";
    return spend(&selection->source_bytes, upload->size, ALL_SOURCES)
               ? NULL
               : "is past the limit of 32 MB for a student's sources";
}

static void select_file(Selection *selection, const Upload *upload, const char *name) {
    if (upload->kind == UPLOAD_IGNORED && selection->room_for_answers && upload_is_answers(name)) {
        selection->room_for_answers--;
        Upload *answers = uploads_add(&selection->chosen, upload, name);
        if (upload->size > LARGEST_ANSWERS)
            answers->problem = ANSWERS_TOO_LARGE;
    }
    if (upload->kind == UPLOAD_IGNORED || selection->chosen.count > MOST_FILES)
        return;
    if (upload->kind == UPLOAD_OTHER && !upload->problem &&
        (selection->chosen.count > MOST_FILES / 2 ||
         !spend(&selection->other_bytes, upload->size, ALL_OTHERS)))
        return;
    Upload *copy = uploads_add(&selection->chosen, upload, name);
    if (selection->chosen.count > MOST_FILES)
        copy->problem = "and the files after it are past the limit of 5,000 files";
    if (!copy->problem && upload->kind != UPLOAD_OTHER)
        copy->problem = size_problem(selection, upload);
}

static void select_folder(Selection *selection, const char *folder, const char *root,
                          const char *prefix) {
    Failure failure;
    OWNED_UPLOADS inside = {0};
    if (!uploads_list_folder(folder, root, &inside, &failure))
        uploads_add(&selection->chosen, &(Upload){.problem = "cannot be read"}, path_name(folder));
    for (size_t i = 0; i < inside.count; i++) {
        const Upload *upload = &inside.items[i];
        bool is_inner_folder = upload->kind == UPLOAD_FOLDER;
        OWNED char *name = text_format("%s%s%s", prefix, upload->name, is_inner_folder ? "/" : "");
        if (is_inner_folder)
            select_folder(selection, upload->path, root, name);
        else
            select_file(selection, upload, name);
    }
}

static bool is_superseded(const Uploads *all, const Upload *upload) {
    for (size_t i = 0; upload->version && i < all->count; i++)
        if (all->items[i].version > upload->version && !strcmp(all->items[i].name, upload->name))
            return true;
    return false;
}

static Uploads select_all(const Uploads *handed_in, size_t room_for_answers) {
    Selection selection = {.room_for_answers = room_for_answers};
    size_t places = 0;
    for (size_t i = 0; i < handed_in->count; i++)
        places += handed_in->items[i].kind != UPLOAD_IGNORED;
    for (size_t i = 0; i < handed_in->count; i++) {
        const Upload *upload = &handed_in->items[i];
        if (upload->kind == UPLOAD_FOLDER) {
            // Beside alice.cu, the files of alice/ keep a folder, so that none hides another.
            OWNED char *prefix = places > 1 ? text_format("%s/", path_name(upload->path)) : NULL;
            select_folder(&selection, upload->path, upload->path, prefix ? prefix : "");
        } else if (!is_superseded(handed_in, upload)) {
            select_file(&selection, upload, upload->name);
        }
    }
    return selection.chosen;
}

Uploads uploads_select(const Uploads *handed_in) {
    return select_all(handed_in, 0);
}

Uploads uploads_select_with_answers(const Uploads *handed_in) {
    return select_all(handed_in, MOST_ANSWER_FILES);
}

Uploads uploads_select_folder(const char *folder) {
    Upload whole = {.name = "", .path = (char *)folder, .kind = UPLOAD_FOLDER};
    return uploads_select(&(Uploads){&whole, 1});
}
