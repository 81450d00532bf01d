#include "class/intake/notebook.h"

#include "support/files.h"
#include "support/json.h"

#include <string.h>

enum { LARGEST_NOTEBOOK = 64 << 20 };

static const char SPACES[] = " \t\r\n";

// It is one text, or a list of lines.
static char *source_of(const cJSON *cell) {
    const cJSON *source = json_get(cell, "source"), *line;
    if (cJSON_IsString(source))
        return text_copy(source->valuestring);
    OWNED_STRINGS lines = {0};
    cJSON_ArrayForEach (line, source) {
        strings_add(&lines, "%s", cJSON_GetStringValue(line) ?: "");
    }
    return strings_join(&lines, "");
}

// The student may have reached the assignment by another path than the instructor's.
static bool names_assignment(const char *word, const Assignment *assignment) {
    OWNED char *path = text_copy(word + strspn(word, "\"'"));
    for (size_t length = strlen(path); length > 0 && strchr("\"'/", path[length - 1]);)
        path[--length] = '\0';
    const char *name = path_name(path);
    FOR_EACH (alias, assignment->aliases)
        if (strcasecmp(name, *alias) == 0)
            return true;
    return strcasecmp(name, assignment->name) == 0 ||
           strcmp(name, path_name(assignment->folder)) == 0;
}

static bool is_magic_for(char *line, const Assignment *assignment) {
    char *rest;
    const char *word = strtok_r(line, SPACES, &rest);
    if (!word || strcmp(word, "%%wb") != 0)
        return false;
    word = strtok_r(NULL, SPACES, &rest);
    if (word && strcmp(word, "test") == 0)
        word = strtok_r(NULL, SPACES, &rest);
    return word && names_assignment(word, assignment);
}

NotebookCells notebook_cells(const char *path, const Assignment *assignment, Arena *arena,
                             Failure *why_not) {
    NotebookCells cells = {0};
    OWNED char *text = file_read(path, LARGEST_NOTEBOOK, NULL, why_not);
    OWNED_JSON *notebook = text ? cJSON_Parse(text) : NULL;
    if (!cJSON_IsArray(json_get(notebook, "cells"))) {
        fail(why_not, "is not a whole Jupyter notebook in UTF-8, of at most 64 MB");
        return cells;
    }
    int number = 0;
    const cJSON *cell;
    cJSON_ArrayForEach (cell, json_get(notebook, "cells")) {
        number++;
        OWNED char *source = source_of(cell);
        // As IPython does, blank lines before the magic are passed over.
        const char *magic = source + strspn(source, SPACES);
        size_t magic_length = strcspn(magic, "\n");
        OWNED char *line = allocated(strndup(magic, magic_length));
        if (json_is(cell, "cell_type", "code") && is_magic_for(line, assignment))
            *LIST_ADD(arena, cells) = (NotebookCell){arena_text(arena, "cell-%d.cu", number),
                                                     arena_copy(arena, magic + magic_length)};
    }
    if (cells.count == 0)
        fail(why_not, "has no cell that starts with %%%%wb %s", assignment->name);
    return cells;
}
