// `wb pack`: the students' copy of an assignment.
#include "assignment/copy.h"
#include "assignment/project.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "support/files.h"
#include "support/janitor.h"
#include "support/zip.h"

#include <stdio.h>
#include <string.h>

// The archive's first entry, which tells it from any other zip of an assignment.
static const char MARK[] = ".packed-by-wb";

typedef struct {
    const char *name, *folder;
} Pack;

static bool is_pack(const char *path) {
    OWNED char *first = zip_first_name(path);
    return first && strcmp(path_name(first), MARK) == 0;
}

static const OutputKind OUTPUT_PACK = {"a zip that `wb pack` wrote", is_pack, .executable = false};

static bool fill(Zip *zip, const void *context) {
    const Pack *pack = context;
    OWNED char *mark = path_join(pack->name, MARK);
    return zip_add_text(zip, mark, WB_VERSION "\n") && zip_add_tree(zip, pack->name, pack->folder);
}

static bool pack(const Assignment *assignment, CopyOptions options, const char *out,
                 Failure *failure) {
    if (options.datasets && !assignment->datasets)
        return fail(failure, "--data takes the place of ready datasets, and %s has none",
                    assignment->name);
    if (!output_check(out, &OUTPUT_PACK, failure) || !project_check_skeleton(assignment, failure) ||
        !janitor_start(failure))
        return false;
    TEMPORARY char *folder = folder_make_temporary(failure);
    OWNED char *copy = folder ? path_join(folder, "assignment") : NULL;
    return copy && assignment_copy(assignment, options, copy, failure) &&
           zip_write(out, &OUTPUT_PACK, fill, &(Pack){assignment->name, copy}, failure);
}

int command_pack(int argc, char **argv) {
    const char *name, *out = NULL;
    CopyOptions copy = {.for_students = true};
    const Option options[] = {
        {"--out", "ZIP", "where to write it (default: ASSIGNMENT.zip)", &out},
        {"--data", "DIR", "datasets that students may see, in place of ready ones", &copy.datasets},
        {"--include", "PATHS", "what else the generator needs, with commas between", &copy.include},
        {0},
    };
    options_parse(&(Usage){.synopsis = "pack ASSIGNMENT",
                           .about = "Writes the students' copy of an assignment: its handout, "
                                    "skeleton, provided files and\ngenerator, but no solution, "
                                    "mistakes or ready datasets."
                                    "\n\nFor example: wb pack saxpy --out saxpy.zip",
                           .options = options,
                           .least = 1,
                           .most = 1,
                           .operands = &name},
                  argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT assignment;
    if (!assignment_load(name, &assignment, &failure))
        return report_failure(&failure);
    OWNED char *path = out ? text_copy(out) : text_format("%s.zip", assignment.name);
    if (!pack(&assignment, copy, path, &failure))
        return report_failure(&failure);
    OWNED char *relative = path_join(".", assignment.name);
    OWNED char *word = text_shell_word(relative);
    printf("Wrote %s. Students unzip it, and begin with: wb new %s work\n", path, word);
    if (assignment.datasets && !copy.datasets)
        puts("It has no datasets, as those that you grade on are secret. Students need some for "
             "`wb test`:\nname a folder of them with --data.");
    return 0;
}
