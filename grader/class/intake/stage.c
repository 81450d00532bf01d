#include "class/intake/stage.h"

#include "class/intake/notebook.h"
#include "class/intake/unpack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NOTES = 10 };

void stage_leave_out(Stage *stage, const char *name, const char *problem) {
    if (stage->left_out.count < MOST_NOTES)
        strings_add(&stage->left_out, "%s %s", name, problem);
}

static bool stage_file(Stage *stage, const Upload *upload, const char *name, Failure *failure);

// Each cell for the assignment becomes a source, among which one is chosen as among any others.
static bool stage_notebook(Stage *stage, const Upload *notebook, const char *name,
                           Failure *failure) {
    OWNED_ARENA arena = {0};
    NotebookCells cells = notebook_cells(notebook->path, stage->assignment, &arena, failure);
    if (cells.count == 0)
        stage_leave_out(stage, name, failure->message);
    TEMPORARY char *folder = folder_make_temporary(failure);
    bool staged = folder;
    for (size_t i = 0; staged && i < cells.count; i++) {
        const NotebookCell *cell = &cells.items[i];
        OWNED char *path = path_join(folder, cell->name);
        OWNED char *cell_name = path_join(name, cell->name);
        Upload source = {.path = path, .kind = UPLOAD_CUDA, .size = strlen(cell->text)};
        staged = file_write(path, cell->text, source.size, failure) &&
                 stage_file(stage, &source, cell_name, failure);
    }
    return staged;
}

static bool stage_file(Stage *stage, const Upload *upload, const char *name, Failure *failure) {
    if (upload->problem) {
        stage_leave_out(stage, name, upload->problem);
        return true;
    }
    if (upload->kind == UPLOAD_NOTEBOOK)
        return stage_notebook(stage, upload, name, failure);
    OWNED char *path = text_format("%s/%s", stage->folder, name);
    OWNED char *parent = path_folder(path);
    // Of two entries with one name, the second is kept apart: either may be the program.
    if (is_file(path) && upload->kind == UPLOAD_CUDA) {
        OWNED char *other = text_format("again/%s", name);
        return stage_file(stage, upload, other, failure);
    }
    if (folder_make(parent, failure) && file_copy(upload->path, path, failure)) {
        Upload staged = *upload;
        staged.path = path;
        uploads_add(&stage->files, &staged, name);
        return true;
    }
    stage_leave_out(stage, name, "has a name that no file can have");
    return errno == ENAMETOOLONG || errno == EEXIST || errno == EISDIR || errno == ENOTDIR;
}

// An archive within an archive stays shut.
static bool stage_archive(Stage *stage, const Upload *archive, Failure *failure) {
    OWNED_UPLOADS entries = {0};
    if (!unpack_list(archive->path, LARGEST_UNPACKED_ARCHIVE, &entries, failure)) {
        stage_leave_out(stage, archive->name, failure->message);
        return true;
    }
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].kind == UPLOAD_ARCHIVE)
            entries.items[i].problem = "is an archive within an archive";
    OWNED_UPLOADS files = uploads_select(&entries);
    OWNED Upload **wanted = allocated(calloc(files.count + 1, sizeof(Upload *)));
    size_t count = 0;
    for (size_t i = 0; i < files.count; i++)
        if (!files.items[i].problem)
            wanted[count++] = &files.items[i];
    TEMPORARY char *unpacked = folder_make_temporary(failure);
    bool staged = unpacked && unpack_entries(archive->path, wanted, count, unpacked, failure);
    for (size_t i = 0; staged && i < files.count; i++) {
        OWNED char *name = text_format("%s/%s", archive->name, files.items[i].name);
        staged = stage_file(stage, &files.items[i], name, failure);
    }
    return staged;
}

bool stage_make(const Uploads *files, const Assignment *assignment, const char *folder,
                Stage *stage, Failure *failure) {
    enum { MOST_ARCHIVES = 4 };
    stage->assignment = assignment;
    stage->folder = text_copy(folder);
    bool staged = folder_make(folder, failure);
    for (size_t i = 0, archives = 0; staged && i < files->count; i++) {
        const Upload *upload = &files->items[i];
        if (upload->kind != UPLOAD_ARCHIVE || upload->problem)
            staged = stage_file(stage, upload, upload->name, failure);
        else if (++archives <= MOST_ARCHIVES)
            staged = stage_archive(stage, upload, failure);
        else
            stage_leave_out(stage, upload->name, "is past the limit of four archives");
    }
    return staged;
}

void stage_free(Stage *stage) {
    free(stage->folder);
    uploads_free(&stage->files);
    strings_free(&stage->left_out);
}
