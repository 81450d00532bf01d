// The autograder zip: two scripts, wb's source, and either an assignment's name or its folder.
#include "class/gradescope/gradescope.h"

#include "assignment/built_in.h"
#include "assignment/copy.h"
#include "class/intake/unpack.h"
#include "support/layout.h"
#include "support/zip.h"

#include <stdint.h>

typedef struct {
    const Assignment *assignment;
    const char *wanted_file, *include;
    Failure *failure;
} Autograder;

static bool add_own_assignment(Zip *zip, const Autograder *autograder) {
    TEMPORARY char *folder = folder_make_temporary(autograder->failure);
    OWNED char *copy = folder ? path_join(folder, "assignment") : NULL;
    return copy &&
           assignment_copy(autograder->assignment, (CopyOptions){.include = autograder->include},
                           copy, autograder->failure) &&
           zip_add_tree(zip, "assignment", copy);
}

static bool add_everything(Zip *zip, const void *context) {
    const Autograder *autograder = context;
    OWNED char *kit = layout_path("share/wb/gradescope");
    bool built_in = assignment_is_built_in(autograder->assignment);
    OWNED char *name = text_shell_word(built_in ? autograder->assignment->name : "./assignment");
    OWNED char *file = text_shell_word(autograder->wanted_file ?: "");
    const char *packages = TOOLCHAINS[autograder->assignment->toolchain].packages;
    OWNED char *settings =
        text_format("assignment=%s\nfile=%s\npackages=(%s)\n", name, file, packages ?: "");
    return zip_add_tree(zip, "", kit) && zip_add_text(zip, "settings.sh", settings) &&
           (built_in || add_own_assignment(zip, autograder));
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
    return output_check(path, &AUTOGRADER, failure) &&
           zip_write(path, &AUTOGRADER, add_everything,
                     &(Autograder){assignment, wanted_file, include, failure}, failure);
}
