// nvcc compiles with source lines, for the one profile that is nearest to the project's newest
// target. Many lists of targets have no PTX, or name a card that this nvcc has dropped.
#include "compile/machine.h"
#include "exec/adapter/adapter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const TARGET_OPTIONS[] = {
    "-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code", NULL};
// These put off making PTX until the device link, which leaves none in the program.
static const char *const LINK_TIME_FLAGS[] = {"-dlto",        "--dlink-time-opt", "-lto", "--lto",
                                              "-gen-opt-lto", "--gen-opt-lto",    NULL};
static const char *const FILE_OPTIONS[] = {"-optf", "--options-file", NULL};
// The word after one of these is another program's, though it may look like an option of nvcc's.
static const char *const PASSING_OPTIONS[] = {
    "-Xcompiler", "--compiler-options", "-Xlinker", "--linker-options",
    "-Xptxas",    "--ptxas-options",    "-Xnvlink", "--nvlink-options",
    "-run-args",  "--run-args",         NULL};
static const char *const DEBUG_FLAGS[] = {"-G", "--device-debug", NULL};
static const char *const VERBOSE_FLAGS[] = {"-v", "--verbose", NULL};
static const char *const RUN_FLAGS[] = {"-run", "--run", NULL};

typedef struct {
    Strings kept;
    Architecture newest; // of the targets that the project names
    bool debugs, runs, verbose;
} Request;

// Whether the word is one of the options, alone or with "=VALUE".
static bool is_one_of(const char *word, const char *const *options) {
    const size_t length = strcspn(word, "=");
    for (; *options; options++)
        if (strlen(*options) == length && strncmp(word, *options, length) == 0)
            return true;
    return false;
}

static int virtual_capability(const Request *request) {
    const int chosen = vgpu_parse_architecture(getenv(VGPU_ARCHITECTURE_VARIABLE) ?: "");
    return vgpu_capability(vgpu_nearest_profile(chosen ?: request->newest.number));
}

static bool names_newer_card(const Request *request) {
    return request->newest.number > virtual_capability(request);
}

static bool take_words(Request *request, char *const *words, int depth);

// An options file stays one unless it has a word to drop. Returns whether it had.
static bool take_files(Request *request, const char *list, int depth) {
    enum { DEEPEST_FILE = 8 };
    bool dropped = false;
    OWNED char *paths = text_copy(list);
    for (char *rest = paths, *path; (path = strsep(&rest, ","));) {
        OWNED_STRINGS words = {0};
        const Strings before = request->kept;
        request->kept = (Strings){0};
        bool edited = depth < DEEPEST_FILE && arguments_read(path, &words) &&
                      take_words(request, words.items, depth + 1);
        OWNED_STRINGS remaining = request->kept;
        request->kept = before;
        if (edited)
            strings_add_all(&request->kept, (const char *const *)remaining.items);
        else
            strings_add_all(&request->kept, (const char *[]){"--options-file", path, NULL});
        dropped |= edited;
    }
    return dropped;
}

// Returns whether any word was dropped.
static bool take_words(Request *request, char *const *words, int depth) {
    bool dropped = false;
    for (; words && *words; words++) {
        const char *word = *words, *equals = strchr(word, '=');
        const bool has_value = equals || words[1];
        request->debugs |= is_one_of(word, DEBUG_FLAGS);
        request->verbose |= is_one_of(word, VERBOSE_FLAGS);
        request->runs |= is_one_of(word, RUN_FLAGS);
        if (is_one_of(word, TARGET_OPTIONS) && has_value) {
            architecture_read(equals ? equals + 1 : *++words, &request->newest);
            dropped = true;
        } else if (is_one_of(word, LINK_TIME_FLAGS)) {
            dropped = true;
        } else if (is_one_of(word, FILE_OPTIONS) && has_value) {
            dropped |= take_files(request, equals ? equals + 1 : *++words, depth);
        } else {
            strings_add(&request->kept, "%s", word);
            if (is_one_of(word, PASSING_OPTIONS) && !equals && has_value)
                strings_add(&request->kept, "%s", *++words);
        }
    }
    return dropped;
}

// nvcc would add the variable's words by itself, with any targets among them.
static void take_variable(Request *request, const char *name) {
    OWNED_STRINGS words = {0};
    arguments_split(getenv(name) ?: "", &words);
    take_words(request, words.items, 0);
    unsetenv(name);
}

// -arch=sm_N makes both PTX and machine code, and only the latter has ptxas enforce a card's
// limits.
static Strings command_for(const Tool *tool, const Request *request, int capability) {
    Strings argv = {0};
    OWNED char *target = architecture_name(capability, request->newest);
    strings_add(&argv, "%s", tool->argv[0]);
    strings_add(&argv, "-arch=sm_%s", target);
    // -G has lines of its own, and nvcc warns of both together.
    if (!request->debugs)
        strings_add(&argv, "-lineinfo");
    strings_add_all(&argv, (const char *const *)request->kept.items);
    return argv;
}

// CMake 3.22 refuses a compiler whose verbose output has "-arch compute_N" for other targets than
// those asked for. With an equals sign it says the same, and is passed over.
static void show_errors(FILE *errors) {
    OWNED char *line = NULL;
    rewind(errors);
    for (size_t room = 0; getline(&line, &room, errors) > 0;) {
        char *target = text_starts_with(line, "#$ ") ? strstr(line, "-arch compute_") : NULL;
        if (target)
            target[strlen("-arch")] = '=';
        fputs(line, stderr);
    }
}

// Code that needs a newer card is compiled for it, so that the rest of the project still builds.
// A launch of it is then `unsupported`, and the student is not blamed for an error.
static int compile_for_either(const Tool *tool, const Request *request, const Strings *ours) {
    FILE *errors = tmpfile();
    if (!errors)
        return tool_become(tool, ours);
    int status = tool_try(tool, ours, fileno(errors));
    const bool tries_again = status != 0 && names_newer_card(request);
    if (!tries_again)
        show_errors(errors);
    fclose(errors);
    if (!tries_again)
        return status;
    OWNED_STRINGS theirs = command_for(tool, request, request->newest.number);
    status = tool_try(tool, &theirs, STDERR_FILENO);
    if (status == 0)
        fprintf(stderr,
                "wb: This compiles for sm_%d, but not for the virtual GPU's sm_%d. Its kernels "
                "will not run there.\n",
                request->newest.number, virtual_capability(request));
    return status;
}

int adapt_nvcc(const Tool *tool) {
    Request request = {0};
    take_variable(&request, "NVCC_PREPEND_FLAGS");
    take_words(&request, tool->argv + 1, 0);
    take_variable(&request, "NVCC_APPEND_FLAGS");
    OWNED_STRINGS ours = command_for(tool, &request, virtual_capability(&request));
    // After -run, a failure may be the program's, which must not run twice.
    const bool supervises =
        !request.runs && (names_newer_card(&request) || (request.verbose && request.newest.number));
    const int status =
        supervises ? compile_for_either(tool, &request, &ours) : tool_become(tool, &ours);
    strings_free(&request.kept);
    return status;
}
