#include "compile/compile.h"

#include "compile/advice.h"
#include "compile/blame.h"
#include "compile/diagnostics.h"
#include "compile/spares.h"
#include "compile/units.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

static bool copy_new_files(Build *build, Program *program) {
    Failure failure = {""};
    program->status = staged_copy(&build->staged, &program->sources, &failure);
    free(program->message);
    program->message = text_copy(failure.message);
    return program->status == STATUS_PASSED;
}

static void keep_warnings(const Build *build, const Units *units, Program *program) {
    OWNED_STRINGS warnings = {0};
    FOR_EACH (unit, *units)
        if (unit->done && unit->result.status == STATUS_PASSED)
            strings_add(&warnings, "%s", unit->result.output);
    OWNED char *advice = advice_for_warnings(build, units);
    strings_add(&warnings, "%s", advice);
    free(program->output);
    program->output = strings_join(&warnings, "");
}

// Returns whether there are object files to link, if only for the real GPU.
static bool make_objects(Build *build, Units *units, Program *program) {
    for (;;) {
        units_compile(build, &program->sources, units);
        Unit *failed = units_first_failure(units, false);
        if (!failed)
            break;
        if (!blame_compiler(build, failed, program))
            return false;
        // It was compiled for the real GPU after all.
        failed->result.status = STATUS_PASSED;
    }
    if (program->status == STATUS_PASSED)
        keep_warnings(build, units, program);
    return true;
}

static const char *executable_name(bool for_gpu) {
    return for_gpu ? "gpu-program" : "program";
}

static ToolResult link_units(const Build *build, const Units *units, bool for_gpu) {
    OWNED_STRINGS objects = units_objects(build, units);
    return tool_link(build, &objects, for_gpu, executable_name(for_gpu));
}

// Compiles spares and links again for as long as something is missing. Returns false if a spare
// ended the build.
static bool link_with_spares(Build *build, Units *units, bool for_gpu, ToolResult *link,
                             Program *program) {
    while (link->status == STATUS_COMPILE_ERROR && program->status == STATUS_PASSED) {
        size_t first = build->staged.files.count;
        strings_free(&program->undefined_symbols);
        program->undefined_symbols = tool_undefined_symbols(link);
        if (!program->undefined_symbols.count ||
            !spares_stage_likeliest(&build->staged, &program->undefined_symbols))
            break;
        if (!copy_new_files(build, program))
            return false;
        units_add(build, first, true, units);
        if (!make_objects(build, units, program))
            return false;
        tool_result_free(link);
        *link = link_units(build, units, for_gpu);
    }
    return true;
}

static char *make_executable(Build *build, Units *units, bool for_gpu, Program *program) {
    OWNED_TOOL_RESULT link = link_units(build, units, for_gpu);
    if (!link_with_spares(build, units, for_gpu, &link, program))
        return NULL;
    if (link.status == STATUS_PASSED)
        return path_join(build->folder, executable_name(for_gpu));
    blame_linker(build, units, for_gpu, &link, program);
    return NULL;
}

static void make_executables(Build *build, Program *program) {
    OWNED_UNITS units = {0};
    units_add(build, 0, false, &units);
    program->compiled = make_objects(build, &units, program);
    if (!program->compiled)
        return;
    if (build->machine->on_gpu)
        program->gpu_exe = make_executable(build, &units, true, program);
    if (program->status == STATUS_PASSED)
        program->virtual_exe = make_executable(build, &units, false, program);
}

// Stages the submission in a new folder, which the program owns.
static bool begin(const Machine *machine, const Submission *submission, SandboxMode mode,
                  Build *build, Program *program) {
    Failure failure = {""};
    const SourceFile *first = &submission->files.items[0];
    *program = (Program){
        .status = STATUS_GRADER_ERROR,
        .output = text_copy(""),
        .file = text_copy(first->shown_name ?: first->path),
        .folder = folder_make_temporary(&failure),
    };
    *build = (Build){.machine = machine, .mode = mode, .folder = program->folder};
    if (!program->folder || !staged_open(&build->staged, submission, machine, mode != SANDBOX_OPEN,
                                         program->folder, &failure)) {
        program->message = text_copy(failure.message);
        return false;
    }
    build->relocatable = build->staged.flags->relocatable;
    program->profile = build->profile = machine_profile(machine, build->staged.flags->architecture);
    return copy_new_files(build, program);
}

Program compile(const Machine *machine, const Submission *submission, SandboxMode mode) {
    Build build;
    Program program;
    if (begin(machine, submission, mode, &build, &program))
        make_executables(&build, &program);
    OWNED char *as_printed = program.output;
    program.output = diagnostics_rewrite(as_printed);
    staged_free(&build.staged);
    return program;
}

void program_free(Program *program) {
    free(program->message);
    free(program->output);
    sources_free(&program->sources);
    strings_free(&program->missing_headers);
    strings_free(&program->undefined_symbols);
    free(program->file);
    folder_discard(&program->folder);
    free(program->virtual_exe);
    free(program->gpu_exe);
    *program = (Program){0};
}

// The objects go into a folder of their own, which no sandbox's user has had.
static char *keep_instructors_objects(Build *build, const Sources *sources) {
    OWNED_UNITS all = {0};
    OWNED_UNITS units = {0};
    units_add(build, 0, true, &all);
    FOR_EACH (unit, all)
        if (unit_is_instructors(build, unit))
            *LIST_ADD(&build->staged.arena, units) = *unit;
    units_compile(build, sources, &units);
    if (build->relocatable != build->staged.flags->relocatable)
        return NULL;
    Failure failure;
    char *folder = folder_make_temporary(&failure);
    OWNED_STRINGS objects = units_objects(build, &units);
    for (size_t i = 0; folder && i < objects.count; i++) {
        OWNED char *object = path_join(build->folder, objects.items[i]);
        OWNED char *kept = path_join(folder, objects.items[i]);
        file_copy(object, kept, &failure);
    }
    return folder;
}

Precompiled precompile(const Machine *machine, const Assignment *assignment, SandboxMode mode) {
    Precompiled precompiled = {0};
    // Empty files stand in for the student's, to show which provided ones include them.
    OWNED_ARENA arena = {0};
    Submission submission = {.assignment = assignment, .root = ""};
    FOR_EACH (name, assignment->submit)
        *LIST_ADD(&arena, submission.files) = (SourceFile){
            .path = arena_text(&arena, "submitted/%s", *name), .text = "", .role = *name};
    if (!assignment->provided.count || !submission.files.items)
        return precompiled;
    Build build;
    OWNED_PROGRAM program;
    if (begin(machine, &submission, mode, &build, &program))
        precompiled.folder = keep_instructors_objects(&build, &program.sources);
    staged_free(&build.staged);
    return precompiled;
}

void precompiled_free(Precompiled *precompiled) {
    folder_discard(&precompiled->folder);
    *precompiled = (Precompiled){0};
}
