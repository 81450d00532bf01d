#include "judge/ending.h"

#include "support/text.h"

#include <signal.h>
#include <string.h>

static char *describe_place(const cJSON *place) {
    if (json_number(place, "line") < 1)
        return text_copy("");
    return text_format(" at %s:%.0f", json_text(place, "file"), json_number(place, "line"));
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

static char *describe_crash(int signal, const cJSON *crash) {
    OWNED char *place = describe_place(crash);
    if (*json_text(crash, "message"))
        return text_format("It crashed%s: %s", place, json_text(crash, "message"));
    return text_format("It crashed%s: %s.%s", place, strsignal(signal), usual_cause(signal));
}

static char *describe_timeout(const SandboxResult *run, double seconds, const cJSON *checks) {
    const cJSON *endless = json_get(checks, "endless");
    OWNED char *place = describe_place(endless ?: json_get(checks, "interrupted"));
    OWNED char *limit = run->end != SANDBOX_TIME_LIMIT ? text_copy("It would never end")
                        : seconds > 0 ? text_format("It did not end within %g s", seconds)
                                      : text_copy("It was interrupted");
    if (endless)
        return text_format(
            "%s: the kernel %s was still running%s. Check the condition of that loop.", limit,
            json_text(endless, "kernel"), place);
    return checks ? text_format(
                        "%s: the host code was still running%s. Look for an endless loop there.",
                        limit, place)
                  : text_format("%s.", limit);
}

static char *describe_limit(SandboxEnd end, const SandboxLimits *limits) {
    switch (end) {
    case SANDBOX_MEMORY_LIMIT:
        return text_format("It used more than %zu MB of memory.", limits->memory_bytes >> 20);
    case SANDBOX_OUTPUT_LIMIT:
        return text_format("It printed more than %zu MB.", limits->output_bytes >> 20);
    case SANDBOX_FILE_LIMIT:
        return text_format("It wrote more than %zu MB of files, or too many.",
                           limits->file_bytes >> 20);
    default:
        return text_format("It started more than %d processes or threads.", limits->tasks);
    }
}

// What libwb or the dynamic loader said, where the fault is the machine's.
static const char *find_our_failure(const SandboxResult *run) {
    if (run->end == SANDBOX_FAILED)
        return run->failure;
    if (run->end == SANDBOX_EXITED && run->code == 2)
        return strstr(run->err.text, "wb: error: cannot save the answer")
                   ?: strstr(run->err.text, "wb: error: cannot keep the journal");
    if (run->end == SANDBOX_EXITED && run->code == 127)
        return strstr(run->err.text, "error while loading shared libraries");
    return NULL;
}

Status ending_judge(const SandboxResult *run, const SandboxLimits *limits, const cJSON *checks,
                    char **message) {
    const char *ours = find_our_failure(run), *unsupported = json_text(checks, "unsupported");
    if (ours) {
        *message = text_format("%.*s", (int)strcspn(ours, "\n"), ours);
        return STATUS_GRADER_ERROR;
    }
    if (*unsupported) {
        *message = text_format("The virtual GPU does not support %s.", unsupported);
        return STATUS_UNSUPPORTED;
    }
    if (run->end > SANDBOX_TIME_LIMIT) {
        *message = describe_limit(run->end, limits);
        return STATUS_LIMIT;
    }
    if (run->end == SANDBOX_TIME_LIMIT || json_get(checks, "endless")) {
        *message = describe_timeout(run, limits->seconds, checks);
        return STATUS_TIMEOUT;
    }
    if (run->end == SANDBOX_SIGNALED) {
        *message = describe_crash(run->code, json_get(checks, "crash"));
        return STATUS_CRASHED;
    }
    *message = text_copy("");
    return STATUS_PASSED;
}
