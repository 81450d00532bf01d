#include "compile/units.h"

#include "compile/spares.h"
#include "support/files.h"
#include "support/parallel.h"

#include <stdlib.h>
#include <string.h>

void units_free(Units *units) {
    FOR_EACH (unit, *units)
        tool_result_free(&unit->result);
}

// A lone source is CUDA whatever its name. Among several, the extension decides, as with nvcc.
static Language choose_language(const Staged *staged, const StagedFile *file) {
    size_t sources = staged->submission->spares.count;
    FOR_EACH (other, staged->files)
        sources += other->is_source;
    Language named = language_of(file->original.role ?: file->original.path);
    return sources == 1 || staged->flags->all_cuda || !language_is_source(named) ? LANGUAGE_CUDA
                                                                                 : named;
}

// For each staged file, whether another source includes it. A student cannot do away with the
// harness by including it.
static bool *find_included(const Staged *staged) {
    bool *included = allocated(calloc(staged->files.count, sizeof *included));
    for (size_t from = 0; from < staged->files.count; from++) {
        const StagedFile *includer = &staged->files.items[from];
        OWNED bool *reached = includer->is_source ? staged_reach(staged, from) : NULL;
        for (size_t i = 0; reached && i < staged->files.count; i++) {
            const ProvidedFile *provided = staged->files.items[i].provided;
            bool is_harness = provided && provided->is_harness;
            included[i] |= reached[i] && i != from && (includer->provided || !is_harness);
        }
    }
    return included;
}

void units_add(Build *build, size_t first, bool are_spares, Units *units) {
    Staged *staged = &build->staged;
    OWNED bool *included = find_included(staged);
    for (size_t i = first; i < staged->files.count; i++) {
        const StagedFile *file = &staged->files.items[i];
        if (!file->is_source || included[i])
            continue;
        Language language = choose_language(staged, file);
        // A program that never says "std" cannot tell that a part of it is missing.
        bool lean_math = language == LANGUAGE_CUDA && build->machine->toolchain == TOOLCHAIN_CUDA &&
                         !staged->mentions_std;
        *LIST_ADD(&staged->arena, *units) = (Unit){
            .file = i,
            .is_spare = are_spares,
            .options = {.source = file->copy,
                        .language = language,
                        .lean = language == LANGUAGE_CUDA,
                        .lean_math = lean_math},
        };
    }
}

bool unit_is_instructors(const Build *build, const Unit *unit) {
    const Staged *staged = &build->staged;
    OWNED bool *reached = staged_reach(staged, unit->file);
    reached[unit->file] = true;
    for (size_t i = 0; i < staged->files.count; i++)
        if (reached[i] && !staged->files.items[i].provided)
            return false;
    return true;
}

static bool take_precompiled(const Build *build, const Unit *unit) {
    const Precompiled *precompiled = build->staged.submission->precompiled;
    if (!precompiled || !precompiled->folder || !build->staged.files.items[unit->file].provided ||
        build->relocatable != build->staged.flags->relocatable)
        return false;
    OWNED char *name = tool_object_name(unit->options.source);
    OWNED char *object = path_join(precompiled->folder, name);
    OWNED char *copy = path_join(build->folder, name);
    return file_copy(object, copy, &(Failure){0});
}

static void try_first(const Build *build, Unit *unit) {
    if (unit->tried)
        return;
    unit->tried = true;
    unit->result = take_precompiled(build, unit)
                       ? (ToolResult){.status = STATUS_PASSED, .output = text_copy("")}
                       : tool_compile(build, unit->options);
}

static bool mentions_import(const Sources *sources) {
    FOR_EACH (source, *sources)
        if (strstr(source->text, "wbImport") || strstr(source->text, "gpuTKImport"))
            return true;
    return false;
}

static bool may_retry(const Build *build, const Unit *unit) {
    const ToolResult *result = &unit->result;
    if (result->status != STATUS_COMPILE_ERROR || result->at_limit)
        return false;
    // Students save CUDA under any name, and cannot give -x cu.
    if (unit->options.language != LANGUAGE_CUDA)
        return build->staged.submission->assignment;
    // A header of the machine's may count on all of <cmath>, even in code for the device alone.
    if (unit->options.lean_math && strstr(result->output, "namespace \"std\""))
        return true;
    // No change can help with a missing header, or with an error that only the device's pass sees.
    return (build->staged.uses_wb || unit->options.lean_math) &&
           result->intermediates.preprocessed && !result->intermediates.parsed;
}

// Old programs count on the C++ headers of the whole wb.h, which nearly double nvcc's time, or on
// an import being a plain pointer. Few do, so both come in a second try.
static void try_again(Build *build, const Sources *sources, Unit *unit) {
    CompileOptions options = unit->options;
    options.language = LANGUAGE_CUDA;
    options.lean = options.lean_math = false;
    Failure failure;
    ToolResult result =
        mentions_import(sources) && !staged_adapt_imports(&build->staged, &failure)
            ? (ToolResult){.status = STATUS_GRADER_ERROR, .output = text_copy(failure.message)}
            : tool_compile(build, options);
    // A typo in host code is best explained by the host's compiler.
    bool is_host_code = unit->options.language != LANGUAGE_CUDA &&
                        !strstr(sources->items[unit->file].text, "<<<") &&
                        !strstr(sources->items[unit->file].text, "__global__");
    if (result.status == STATUS_COMPILE_ERROR && is_host_code) {
        tool_result_free(&result);
        return;
    }
    tool_result_free(&unit->result);
    unit->result = result;
    unit->options = options;
}

typedef struct {
    const Build *build;
    Units *units;
} FirstTries;

static void try_in_thread(size_t index, void *context) {
    FirstTries *tries = context;
    try_first(tries->build, &tries->units->items[index]);
}

static void compile_each(Build *build, const Sources *sources, Units *units) {
    int jobs = build->staged.submission->jobs;
    if (build->mode == SANDBOX_OPEN && jobs > 1 && units->count > 1)
        parallel_run(&(ParallelLoop){.count = units->count,
                                     .threads = jobs,
                                     .work = try_in_thread,
                                     .context = &(FirstTries){build, units}});
    FOR_EACH (unit, *units) {
        try_first(build, unit);
        if (!unit->done && may_retry(build, unit))
            try_again(build, sources, unit);
        unit->done = true;
        if (unit->result.status != STATUS_PASSED && !unit->is_spare)
            return;
    }
}

// A student who moves a __device__ function or variable into another file, or launches from a
// kernel, cannot give -rdc=true.
static bool needs_device_link(const Build *build, const Units *units) {
    const Submission *submission = build->staged.submission;
    if (!submission->assignment || build->relocatable)
        return false;
    FOR_EACH (unit, *units) {
        if (!unit->tried)
            continue;
        if (tool_wants_device_runtime(&unit->result))
            return true;
        if (tool_wants_device_function(&unit->result) &&
            units->count + submission->spares.count > 1)
            return true;
        OWNED_STRINGS variables = tool_wanted_device_variables(&unit->result);
        if (variables.count && (units->count > 1 || spares_mention(submission, &variables)))
            return true;
    }
    return false;
}

void units_compile(Build *build, const Sources *sources, Units *units) {
    compile_each(build, sources, units);
    if (!needs_device_link(build, units))
        return;
    build->relocatable = true;
    FOR_EACH (unit, *units) {
        tool_result_free(&unit->result);
        unit->tried = unit->done = false;
    }
    compile_each(build, sources, units);
}

Unit *units_first_failure(const Units *units, bool among_spares) {
    FOR_EACH (unit, *units)
        if (unit->done && unit->is_spare == among_spares &&
            (unit->result.status != STATUS_PASSED || unit->result.intermediates.other_model))
            return unit;
    return NULL;
}

// The provided ones come first: of an inline function that two units have, the first is kept.
Strings units_objects(const Build *build, const Units *units) {
    Strings objects = {0};
    for (int provided = 1; provided >= 0; provided--)
        FOR_EACH (unit, *units) {
            OWNED char *name = tool_object_name(unit->options.source);
            if (unit->done && unit->result.status == STATUS_PASSED &&
                (build->staged.files.items[unit->file].provided != NULL) == provided)
                strings_add(&objects, "%s", name);
        }
    return objects;
}
