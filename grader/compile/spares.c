#include "compile/spares.h"

#include "compile/outline.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

// Each may cost a compile.
enum { MOST_SOURCES = 32 };

// "add" for "lab::add<float>(float*, int)", and for its mangled name, which nvlink gives.
static char *plain_name(const char *symbol) {
    if (text_starts_with(symbol, "_Z")) {
        char *name;
        long length = strtol(symbol + strcspn(symbol, "0123456789"), &name, 10);
        return allocated(strndup(name, (size_t)length));
    }
    const char *end = symbol + strcspn(symbol, "(<["), *start = end;
    while (start > symbol && !strchr(": *&~", start[-1]))
        start--;
    return allocated(strndup(start, (size_t)(end - start)));
}

static Strings plain_names(const Strings *symbols) {
    Strings names = {0};
    FOR_EACH (symbol, *symbols) {
        OWNED char *name = plain_name(*symbol);
        strings_add(&names, "%s", name);
    }
    return names;
}

bool spares_mention(const Submission *submission, const Strings *symbols) {
    OWNED_STRINGS names = plain_names(symbols);
    FOR_EACH (spare, submission->spares)
        if (mentions_any_name(spare->path, &names))
            return true;
    return false;
}

static bool is_staged(const Staged *staged, const char *path) {
    FOR_EACH (file, staged->files)
        if (strcmp(file->original.path, path) == 0)
            return true;
    return false;
}

// Higher is likelier, and 0 is for one that cannot be taken. Naming a symbol counts for more than
// lying in the program's folder, and that for more than lying below it.
static int likelihood(const Staged *staged, const SourceFile *spare, const Strings *names) {
    OWNED char *path = realpath(spare->path, NULL);
    if (!path || is_staged(staged, path))
        return 0;
    OWNED char *home = path_folder(staged->files.items[0].original.path);
    OWNED char *inside = path_join(home, "");
    int nearness = !text_starts_with(path, inside) ? 1 : strchr(path + strlen(inside), '/') ? 2 : 3;
    return mentions_any_name(path, names) ? 3 + nearness : nearness;
}

bool spares_stage_likeliest(Staged *staged, const Strings *undefined_symbols) {
    const SourceFiles *spares = &staged->submission->spares;
    OWNED_STRINGS names = plain_names(undefined_symbols);
    OWNED int *likelihoods = allocated(calloc(spares->count + 1, sizeof *likelihoods));
    int highest = 0;
    for (size_t i = 0; i < spares->count; i++) {
        likelihoods[i] = likelihood(staged, &spares->items[i], &names);
        highest = likelihoods[i] > highest ? likelihoods[i] : highest;
    }
    size_t sources = 0, files_before = staged->files.count;
    FOR_EACH (file, staged->files)
        sources += file->is_source;
    for (size_t i = 0; highest > 0 && i < spares->count; i++)
        if (likelihoods[i] == highest && sources++ < MOST_SOURCES)
            staged_add(staged, &spares->items[i], true);
    return staged->files.count > files_before;
}
