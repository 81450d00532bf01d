#include "judge/ending.h"

#include <signal.h>
#include <string.h>

static const char *describe_place(Place place, Arena *arena) {
    return place.file && place.line > 0 ? arena_text(arena, " at %s:%d", place.file, place.line)
                                        : "";
}

static const char *usual_cause(int signal) {
    switch (signal) {
    case SIGSEGV:
    case SIGBUS:
        return " The host code used a bad pointer or index, or an array too large for the stack.";
    case SIGABRT:
        return " An assertion failed, an exception was not caught, or the heap was damaged.";
    case SIGFPE:
        return " The host code divided an integer by zero.";
    default:
        return "";
    }
}

static Ending crashed(int signal, const Stop *crash, Arena *arena) {
    const char *place = describe_place(crash->place, arena);
    Ending ending = {.status = STATUS_CRASHED};
    if (crash->what)
        ending.message = arena_text(arena, "It crashed%s: %s", place, crash->what);
    else
        ending.message =
            arena_text(arena, "It crashed: %s.%s", strsignal(signal), usual_cause(signal));
    return ending;
}

// `opening` says why it was stopped.
static Ending timed_out(const char *opening, const Checks *checks, Arena *arena) {
    Ending ending = {.status = STATUS_TIMEOUT};
    if (checks->endless.what)
        ending.message =
            arena_text(arena, "%s: the kernel %s was still running%s.", opening,
                       checks->endless.what, describe_place(checks->endless.place, arena));
    else if (checks->reported)
        ending.message = arena_text(
            arena, "%s: the host code was still running%s. Look for an endless loop there.",
            opening, describe_place(checks->interrupted.place, arena));
    else
        ending.message = arena_text(arena, "%s.", opening);
    return ending;
}

static Ending deadlocked(const Stop *kernel, Arena *arena) {
    return (Ending){.status = STATUS_TIMEOUT,
                    .message = arena_text(arena,
                                          "It would never end: the threads of %s wait%s, and "
                                          "nothing is left that could release them.",
                                          kernel->what, describe_place(kernel->place, arena))};
}

static Ending past_limit(const char *message) {
    return (Ending){.status = STATUS_LIMIT, .message = message};
}

// With no report, nothing is known of the findings or the counters, nor whether the virtual GPU
// gave up. A program that was killed needs none: that it was killed is the verdict.
static Ending exited(const SandboxResult *run, const DeviceReport *report, Arena *arena) {
    if (!report || !report->problem)
        return (Ending){.status = STATUS_PASSED, .message = ""};
    if (run->code == EXIT_NOT_STARTED)
        return (Ending){.status = STATUS_GRADER_ERROR,
                        .message = arena_text(arena, "The program could not be started. %.*s",
                                              (int)strcspn(run->err.text, "\n"), run->err.text),
                        .machine_failed = true};
    return (Ending){.status = STATUS_GRADER_ERROR, .message = report->problem};
}

Ending ending_judge(const SandboxResult *run, const SandboxLimits *limits,
                    const DeviceReport *report, Arena *arena) {
    const Checks *checks = report ? &report->checks : &(Checks){0};
    if (run->end != SANDBOX_FAILED && checks->unsupported)
        return (Ending){.status = STATUS_UNSUPPORTED,
                        .message = arena_text(arena, "The virtual GPU does not support %s.",
                                              checks->unsupported)};
    switch (run->end) {
    case SANDBOX_FAILED:
        break;
    case SANDBOX_EXITED:
    case SANDBOX_SIGNALED:
        if (report && report->device_failed)
            return (Ending){.status = STATUS_GRADER_ERROR, .message = report->problem};
        if (checks->deadlocked)
            return deadlocked(&checks->endless, arena);
        if (checks->endless.what)
            return timed_out("It was interrupted", checks, arena);
        if (run->end == SANDBOX_SIGNALED)
            return crashed(run->code, &checks->crash, arena);
        return exited(run, report, arena);
    case SANDBOX_TIME_LIMIT:
        if (checks->deadlocked)
            return deadlocked(&checks->endless, arena);
        if (limits->seconds == 0)
            return timed_out("It was interrupted", checks, arena);
        return timed_out(arena_text(arena, "It did not end within %g s", limits->seconds), checks,
                         arena);
    case SANDBOX_MEMORY_LIMIT:
        return past_limit(
            arena_text(arena, "It used more than %zu MB of memory.", limits->memory_bytes >> 20));
    case SANDBOX_OUTPUT_LIMIT:
        return past_limit(
            arena_text(arena, "It printed more than %zu MB.", limits->output_bytes >> 20));
    case SANDBOX_FILE_LIMIT:
        return past_limit(arena_text(arena, "It wrote more than %zu MB of files, or too many.",
                                     limits->file_bytes >> 20));
    case SANDBOX_TASK_LIMIT:
        return past_limit(
            arena_text(arena, "It started more than %d processes or threads.", limits->tasks));
    }
    return (Ending){.status = STATUS_GRADER_ERROR,
                    .message = arena_text(arena, "%s", run->failure),
                    .machine_failed = true};
}
