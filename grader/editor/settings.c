#include "editor/settings.h"

#include "offload/build.h"
#include "support/files.h"
#include "support/json.h"
#include "support/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SIGNATURE "Written by wb new. Delete this line to keep changes of your own.\n"

enum { LARGEST_SETTINGS = 1 << 20 };

// What both editors must know in order to read the code as nvcc does.
typedef struct {
    Strings own_folders, toolkit_folders; // of headers
    Strings definitions;                  // NAME or NAME=VALUE
    bool is_cuda;                         // or else plain C++
    const char *standard;                 // such as "c++17"
} Reading;

static void reading_free(Reading *reading) {
    strings_free(&reading->own_folders);
    strings_free(&reading->toolkit_folders);
    strings_free(&reading->definitions);
}

static void add_own_folder(Reading *reading, const char *folder, const char *relative) {
    OWNED char *path = strcmp(relative, ".") == 0 ? text_copy(folder) : path_join(folder, relative);
    if (!strings_contain(&reading->own_folders, path))
        strings_add(&reading->own_folders, "%s", path);
}

static Reading find_reading(const char *folder, const Assignment *assignment,
                            const Machine *machine) {
    Reading reading = {.is_cuda = assignment->toolchain == TOOLCHAIN_CUDA, .standard = "c++17"};
    add_own_folder(&reading, folder, ".");
    add_own_folder(&reading, folder, "include");
    FOR_EACH (provided, assignment->provided) {
        OWNED char *beside = path_folder(provided->name);
        add_own_folder(&reading, folder, beside);
    }
    FOR_EACH (named, assignment->flags.include_folders)
        add_own_folder(&reading, folder, *named);
    strings_add(&reading.toolkit_folders, "%s/include", machine->tree);
    if (reading.is_cuda)
        machine_add_matches(&reading.toolkit_folders, machine->toolkit, "{include,include/cccl}");
    else
        strings_add(&reading.toolkit_folders, "%s/" OFFLOAD_FOLDER "/include", machine->tree);
    if (TOOLCHAINS[assignment->toolchain].definition)
        strings_add(&reading.definitions, "%s", TOOLCHAINS[assignment->toolchain].definition);
    // A flag's value is the word after it.
    const Words *flags = &assignment->flags.compile;
    for (size_t i = 0; i + 1 < flags->count; i++) {
        if (text_matches(flags->items[i], "^(-D|--define-macro)$"))
            strings_add(&reading.definitions, "%s", flags->items[i + 1]);
        else if (text_matches(flags->items[i], "^--?std$"))
            reading.standard = flags->items[i + 1];
    }
    return reading;
}

// On one line. JSON's strings and lists are YAML's too.
static char *as_json_list(const Strings *words) {
    OWNED_JSON *list = allocated(cJSON_CreateArray());
    FOR_EACH (word, *words)
        cJSON_AddItemToArray(list, cJSON_CreateString(*word));
    return allocated(cJSON_PrintUnformatted(list));
}

static char *as_json_string(const char *text) {
    OWNED_JSON *string = allocated(cJSON_CreateString(text));
    return allocated(cJSON_PrintUnformatted(string));
}

static void add_cuda_flags(const Machine *machine, Strings *flags) {
    // clang only parses here, so it need not know this toolkit's version or libraries.
    strings_add_all(flags, (const char *[]){"-xcuda", "--cuda-host-only", "-nocudalib", "-fgpu-rdc",
                                            "--cuda-gpu-arch=sm_86", "--no-cuda-version-check",
                                            "-Wno-unknown-cuda-version", "-Xclang",
                                            "-fcuda-allow-variadic-functions", NULL});
    strings_add(flags, "--cuda-path=%s", machine->toolkit);
    strings_add(flags, "-idirafter%s/share/wb/clangd", machine->tree);
    strings_add(flags, "-include%s/share/wb/clangd/nvcc_built_ins.h", machine->tree);
}

// openacc.h is among gcc's own headers, which clang does not search.
static void add_offload_flags(Strings *flags) {
    strings_add_all(flags, (const char *[]){"-xc++", "-Wno-deprecated-declarations", NULL});
    OWNED_STRINGS headers = {0};
    machine_add_matches(&headers, "/usr/lib/gcc", "*/*/include/openacc.h");
    FOR_EACH (header, headers) {
        OWNED char *folder = path_folder(*header);
        strings_add(flags, "-idirafter%s", folder);
    }
}

static char *clangd_settings(const Reading *reading, const Machine *machine) {
    OWNED_STRINGS common = {0};
    FOR_EACH (folder, reading->own_folders)
        strings_add(&common, "-I%s", *folder);
    FOR_EACH (folder, reading->toolkit_folders)
        strings_add(&common, "-isystem%s", *folder);
    FOR_EACH (definition, reading->definitions)
        strings_add(&common, "-D%s", *definition);
    OWNED_STRINGS language = {0};
    if (reading->is_cuda)
        add_cuda_flags(machine, &language);
    else
        add_offload_flags(&language);
    strings_add(&language, "-std=%s", reading->standard);
    OWNED char *common_list = as_json_list(&common), *language_list = as_json_list(&language);
    return text_format("# " SIGNATURE "CompileFlags:\n  Add: %s\n"
                       "Diagnostics:\n  UnusedIncludes: None\n"
                       "---\nIf:\n  PathExclude: .*\\.c\nCompileFlags:\n  Add: %s\n",
                       common_list, language_list);
}

// For Microsoft's C/C++ extension.
static char *intellisense_settings(const Reading *reading, const Machine *machine) {
    OWNED_STRINGS folders = {0};
    strings_add_all(&folders, (const char *const *)reading->own_folders.items);
    strings_add_all(&folders, (const char *const *)reading->toolkit_folders.items);
    OWNED char *folder_list = as_json_list(&folders);
    OWNED char *definitions = as_json_list(&reading->definitions);
    OWNED char *compiler =
        as_json_string(reading->is_cuda ? machine->nvcc : machine->host_compiler);
    OWNED char *standard = as_json_string(reading->standard);
    return text_format("// " SIGNATURE "{\n  \"version\": 4,\n  \"configurations\": [{\n"
                       "    \"name\": \"wb\",\n    \"compilerPath\": %s,\n"
                       "    \"cppStandard\": %s,\n    \"includePath\": %s,\n"
                       "    \"defines\": %s\n  }]\n}\n",
                       compiler, standard, folder_list, definitions);
}

// The pattern takes compile errors and findings alike.
static char *task_settings(void) {
    OWNED char *own_path = layout_command();
    OWNED char *wb = as_json_string(own_path);
    return text_format("// " SIGNATURE "{\n  \"version\": \"2.0.0\",\n  \"tasks\": [{\n"
                       "    \"label\": \"wb test\",\n    \"type\": \"process\",\n"
                       "    \"command\": %s,\n    \"args\": [\"test\"],\n"
                       "    \"group\": {\"kind\": \"build\", \"isDefault\": true},\n"
                       "    \"problemMatcher\": {\n      \"owner\": \"wb\",\n"
                       "      \"fileLocation\": [\"autoDetect\", \"${workspaceFolder}\"],\n"
                       "      \"pattern\": {\n"
                       "        \"regexp\": \"^(\\\\S.*?):(\\\\d+):(?:\\\\d+:)? (?:fatal "
                       ")?(error|warning): (.*)$\",\n"
                       "        \"file\": 1, \"line\": 2, \"severity\": 3, \"message\": 4\n"
                       "      }\n    }\n  }]\n}\n",
                       wb);
}

static bool write_unless_theirs(const char *folder, const char *name, const char *text,
                                Failure *failure) {
    OWNED char *path = path_join(folder, name);
    if (lstat(path, &(struct stat){0}) == 0) {
        OWNED char *old = file_read(path, LARGEST_SETTINGS, NULL, &(Failure){0});
        if (!old || strncmp(old, text, strcspn(text, "\n")) != 0)
            return true;
    }
    return folder_make_above(path, failure) && file_write(path, text, strlen(text), failure);
}

bool editor_write_settings(const char *folder, const Assignment *assignment, const Machine *machine,
                           Failure *failure) {
    OWNED char *absolute = realpath(folder, NULL);
    if (!absolute)
        return fail(failure, "cannot find %s: %m", folder);
    Reading reading = find_reading(absolute, assignment, machine);
    OWNED char *clangd = clangd_settings(&reading, machine);
    OWNED char *intellisense = intellisense_settings(&reading, machine);
    OWNED char *task = task_settings();
    reading_free(&reading);
    return write_unless_theirs(folder, ".clangd", clangd, failure) &&
           write_unless_theirs(folder, ".vscode/c_cpp_properties.json", intellisense, failure) &&
           write_unless_theirs(folder, ".vscode/tasks.json", task, failure);
}
