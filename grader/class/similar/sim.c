#include "class/similar/sim.h"

#include "sandbox/sandbox.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIM_SECONDS = 600, LARGEST_OUTPUT = 256 << 20 };

// What it printed, or NULL.
static char *run_sim(const char *const *argv, const char *folder, const char *input,
                     Failure *failure) {
    __attribute__((cleanup(sandbox_result_free))) SandboxResult result = sandbox_run(
        &(SandboxJob){.argv = argv,
                      .folder = folder,
                      .input = input,
                      .limits = {.seconds = SIM_SECONDS, .output_bytes = LARGEST_OUTPUT}});
    if (result.end == SANDBOX_EXITED && result.code == 0)
        return text_copy(result.out.text);
    if (result.end == SANDBOX_FAILED)
        fail(failure, "%s. On Debian or Ubuntu: sudo apt install similarity-tester",
             result.failure);
    else
        fail(failure, "sim_c++ did not finish. %.200s", result.err.text);
    return NULL;
}

bool sim_available(Failure *failure) {
    OWNED char *version = run_sim((const char *[]){"sim_c++", "-v", NULL}, NULL, NULL, failure);
    return version != NULL;
}

bool sim_write(const char *folder, size_t number, const ComparedProgram *program,
               Failure *failure) {
    OWNED char *path = text_format("%s/%zu", folder, number);
    OWNED char *text = allocated(malloc(program->tokens.count * sizeof(Token) + 1));
    char *end = text;
    FOR_EACH (token, program->tokens) {
        end = stpcpy(end, token->text);
        *end++ = '\n';
    }
    return file_write(path, text, (size_t)(end - text), failure);
}

// Reads "7: line 12-40" and moves past it.
static bool read_span(char **at, TokenSpan *span) {
    static const char between[] = ": line ";
    span->program = strtoul(*at, at, 10);
    if (!text_starts_with(*at, between))
        return false;
    span->first = strtoul(*at + strlen(between), at, 10) - 1;
    span->end = strtoul(*at + 1, at, 10);
    return true;
}

// A run is printed as "7: line 12-40   |9: line 1-29   [29]".
static void read_runs(char *output, Arena *arena, Runs *runs) {
    for (char *line; (line = strsep(&output, "\n"));) {
        Run run;
        char *second = strchr(line, '|');
        if (!second)
            continue;
        second++;
        if (read_span(&line, &run.here) && read_span(&second, &run.there))
            *LIST_ADD(arena, *runs) = run;
    }
}

static char *list_files(const SimSearch *search) {
    OWNED_STRINGS names = {0};
    for (size_t i = search->first; i < search->end; i++)
        strings_add(&names, "%zu\n", i);
    if (search->other_count)
        strings_add(&names, "/\n");
    for (size_t i = 0; i < search->other_count; i++)
        strings_add(&names, "%zu\n", search->others[i]);
    return strings_join(&names, "");
}

bool sim_search(const SimSearch *search, Arena *arena, Runs *runs, Failure *failure) {
    OWNED char *shortest = text_format("-r%d", search->shortest_run);
    OWNED char *files = list_files(search);
    // -i: the files are named on stdin. -nT: print only positions. -Se: look in each file after
    // the "/". -as: look in all files but the passage's own.
    const char *argv[] = {"sim_c++", "-inT", search->other_count ? "-Se" : "-as", shortest, NULL};
    OWNED char *output = run_sim(argv, search->folder, files, failure);
    if (!output)
        return false;
    read_runs(output, arena, runs);
    return true;
}
