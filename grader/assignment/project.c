#include "assignment/project.h"

#include "compile/language.h"
#include "compile/outline.h"
#include "support/files.h"

#include <string.h>
#include <strings.h>

Strings project_file_names(const Assignment *assignment) {
    Strings names = {0};
    FOR_EACH (name, assignment->submit)
        strings_add(&names, "%s", *name);
    if (!names.count)
        strings_add(&names, "%s.%s", assignment->name, TOOLCHAINS[assignment->toolchain].extension);
    return names;
}

char *project_file_in(const char *part, const char *name) {
    return is_folder(part) ? path_join(part, name) : text_copy(part);
}

Strings project_skeleton_files(const Assignment *assignment) {
    Strings files = {0};
    OWNED_STRINGS names = project_file_names(assignment);
    for (size_t i = 0; assignment->skeleton && i < names.count; i++) {
        OWNED char *path = project_file_in(assignment->skeleton, names.items[i]);
        if (is_file(path))
            strings_add(&files, "%s", path);
    }
    return files;
}

bool project_provides(const Assignment *assignment, const char *name) {
    FOR_EACH (provided, assignment->provided)
        if (strcasecmp(path_name(provided->name), path_name(name)) == 0)
            return true;
    return false;
}

bool project_check_skeleton(const Assignment *assignment, Failure *failure) {
    if (!assignment->skeleton || !assignment->solution ||
        (!assignment->wants_answer && !assignment->submit.count))
        return true;
    OWNED_STRINGS names = project_file_names(assignment);
    bool has_solved_file = false;
    FOR_EACH (name, names) {
        OWNED char *start = project_file_in(assignment->skeleton, *name);
        OWNED char *solved = project_file_in(assignment->solution, *name);
        if (is_file(solved) && !files_are_equal(start, solved))
            return true;
        has_solved_file |= is_file(solved);
    }
    return !has_solved_file ||
           fail(failure, "the skeleton of %s is its solution, which is never handed out",
                assignment->name);
}

// These names are also made in students' folders and in archives.
static bool check_name(const char *key, const char *name, Failure *failure) {
    return !text_matches(name, "^/|/$|//|\\\\|(^|/)\\.") ||
           fail(failure,
                "\"%s\": '%s' must be a file's path within the folder, such as src/kernel.cu", key,
                name);
}

static bool skeleton_includes(const Assignment *assignment, const char *name) {
    OWNED_STRINGS files = project_skeleton_files(assignment);
    OWNED char *quoted = text_format("%s\"", path_name(name));
    FOR_EACH (file, files) {
        OWNED char *outline = outline_read(*file);
        if (strstr(outline, quoted))
            return true;
    }
    return false;
}

static bool add_provided(Assignment *assignment, const char *name, Failure *failure) {
    OWNED char *path = path_join(assignment->folder, name);
    if (!check_name("provided", name, failure))
        return false;
    if (!is_file(path))
        return fail(failure, "\"provided\": there is no file %s", path);
    // A solution may be the assignment's own folder, with the provided files in it.
    if (!path_is_under(assignment->folder, assignment->solution) &&
        path_is_under(path, assignment->solution))
        return fail(failure, "\"provided\": %s is the solution's, and is never handed out", name);
    bool is_harness = language_is_source(language_of(name)) && defines_main(path) &&
                      !skeleton_includes(assignment, name);
    assignment->provides_main |= is_harness;
    *LIST_ADD(&assignment->arena, assignment->provided) = (ProvidedFile){
        arena_copy(&assignment->arena, name), arena_copy(&assignment->arena, path), is_harness};
    return true;
}

// With "submit", a folder may take the place of skeleton.cu or solution.cu.
static void find_usual_folder(Assignment *assignment, const char **part, const char *usual) {
    OWNED char *folder = path_join(assignment->folder, usual);
    if (!*part && is_folder(folder))
        *part = arena_copy(&assignment->arena, folder);
}

static bool read_files(const cJSON *json, Assignment *assignment, Failure *failure) {
    Arena *arena = &assignment->arena;
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "submit")) {
        if (!check_name("submit", item->valuestring, failure))
            return false;
        // An LMS drops folders, so a file is known by its name alone.
        FOR_EACH (earlier, assignment->submit)
            if (strcasecmp(path_name(*earlier), path_name(item->valuestring)) == 0)
                return fail(failure, "\"submit\": two files are called %s", path_name(*earlier));
        *LIST_ADD(arena, assignment->submit) = arena_copy(arena, item->valuestring);
    }
    if (!assignment->submit.count && json_length(json, "provided"))
        *LIST_ADD(arena, assignment->submit) = arena_text(
            arena, "%s.%s", assignment->name, TOOLCHAINS[assignment->toolchain].extension);
    if (!assignment->submit.count)
        return true;
    find_usual_folder(assignment, &assignment->skeleton, "skeleton");
    find_usual_folder(assignment, &assignment->solution, "solution");
    if (assignment->submit.count > 1 && assignment->skeleton && is_file(assignment->skeleton))
        return fail(failure, "\"skeleton\" must be a folder, as \"submit\" has several files");
    cJSON_ArrayForEach (item, json_get(json, "provided"))
        if (!add_provided(assignment, item->valuestring, failure))
            return false;
    FOR_EACH (name, assignment->submit)
        if (project_provides(assignment, *name))
            return fail(failure, "%s is in both \"submit\" and \"provided\"", path_name(*name));
    return true;
}

// The sandbox of `wb grade` could not read a folder that a flag names, and nor could students.
static bool check_flags_travel(const Flags *flags, Failure *failure) {
    bool names_folder = flags->system_include_folders.count || flags->library_folders.count;
    FOR_EACH (folder, flags->include_folders)
        names_folder |= (*folder)[0] == '/';
    return !names_folder ||
           fail(failure, "a folder of this machine cannot be named. List headers under "
                         "\"provided\", or set CPATH and LIBRARY_PATH");
}

static bool read_flags(const cJSON *json, Assignment *assignment, Failure *failure) {
    OWNED_STRINGS words = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "flags"))
        strings_add(&words, "%s", item->valuestring);
    for (size_t at = 0; at < words.count;) {
        const char *word = words.items[at];
        if (text_matches(word, "^-[^=]* "))
            return fail(failure, "'%s' must be split into a text for each word", word);
        int taken = flags_read(&assignment->flags, (const char *const *)words.items + at,
                               &assignment->arena, failure);
        if (!taken)
            return false;
        at += (size_t)taken;
    }
    return check_flags_travel(&assignment->flags, failure);
}

bool project_read(const cJSON *json, Assignment *assignment, Failure *failure) {
    return read_files(json, assignment, failure) &&
           (read_flags(json, assignment, failure) || fail_within(failure, "\"flags\""));
}
