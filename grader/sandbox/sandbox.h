// Runs a child process under limits and, on request, confined. docs/sandbox.md has the promises.
//
// Three processes take part. The caller waits. The supervisor, its child, measures the program,
// stops it at a limit or when the caller dies, and kills whatever it left. The program starts in a
// group of its own and, when confined, gives up its user, files and system calls before exec.
// A job may add a fourth, the companion, which serves the program from a sandbox of its own.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    SANDBOX_OPEN,       // limits only: for one's own code
    SANDBOX_OTHER_USER, // another user and a system call filter: for root on a disposable machine
    SANDBOX_CONFINED,   // Landlock and the filter, and another user if we are root
} SandboxMode;

// Each covers the program together with its children and its companion. 0 means no limit.
typedef struct {
    double seconds;      // CPU time plus time asleep; waiting for a busy CPU is free
    size_t memory_bytes; // resident
    size_t output_bytes; // stdout and stderr together
    size_t file_bytes;   // what it may add to its folder
    int tasks;           // processes and threads alive at once
} SandboxLimits;

typedef struct {
    const char *const *argv;        // ends with NULL; argv[0] is a path, or a name on PATH
    const char *const *environment; // NAME=value, ending with NULL; added to ours when open
    const char *folder;             // working folder; NULL keeps ours, when open
    const char *input;              // text for stdin, or NULL for none
    bool inherit_streams;           // use our stdin, stdout and stderr, and capture nothing
    SandboxLimits limits;
    bool is_tool; // a compiler or linker, whose limits are wide enough to be checked less often
    SandboxMode mode;
    // Unless open, `folder` comes from sandbox_make_folder and is the only place to write.
    // Copy the student's source, executable and inputs into it. It cannot hold links or pipes
    // afterwards. chmod is denied, so a linker's output is not yet executable.
    const char *const *readable; // besides the system's programs and libraries; ends with NULL
    bool gpu;                    // it uses a real GPU
    // The argv of a trusted process to run beside the program, or NULL. argv[0] is a full path.
    // It has the job's environment and `readable`. Unless open it can write no file, and the
    // program can neither read, trace nor signal it. It should exit once its socket is at EOF.
    const char *const *companion;
    // System calls whose refusal does not hinder it, ending with NULL; or NULL.
    const char *const *optional_calls;
} SandboxJob;

enum {
    // In the program and in its companion: the two ends of a local stream socket.
    SANDBOX_SOCKET_FD = 3,
    // In the companion: an empty memfd that can be sealed, for memory that it shares with the
    // program. What is allocated in it counts once towards the memory limit.
    SANDBOX_SHARED_MEMORY_FD = 4,
    // In the companion: the file of sandbox_run_count_file.
    SANDBOX_RUN_COUNT_FD = 5,
};

typedef enum {
    SANDBOX_FAILED, // our failure, never the program's: see `failure`
    SANDBOX_EXITED,
    SANDBOX_SIGNALED,
    SANDBOX_TIME_LIMIT,
    SANDBOX_MEMORY_LIMIT,
    SANDBOX_OUTPUT_LIMIT,
    SANDBOX_FILE_LIMIT,
    SANDBOX_TASK_LIMIT,
} SandboxEnd;

typedef struct {
    char *text; // never NULL, and NUL-terminated; any bytes
    size_t size;
} SandboxOutput;

// What stood in the program's way here, and would not have on its author's machine. It matters
// only if the program then falls short, which may not be its own fault.
typedef enum {
    SANDBOX_UNHINDERED,
    SANDBOX_REFUSED_CALL,  // the sandbox refused a system call, or a write outside its folder
    SANDBOX_MEMORY_CAPPED, // this machine gives a process less memory than the job's limit
} SandboxHindrance;

typedef struct {
    bool succeeded;         // it exited with status 0
    SandboxOutput out, err; // up to 64 MB each; with inherit_streams, its stderr is ours
} SandboxCompanionResult;

typedef struct {
    SandboxEnd end;
    int code; // the exit status, or the signal
    double cpu_seconds;
    SandboxOutput out, err; // cut at the output limit
    char failure[512];
    SandboxHindrance hindrance;
    char hindrance_cause[512]; // a sentence; a path in it may hold any bytes
    SandboxCompanionResult companion;
} SandboxResult;

// Returns when nothing of the job is left running. At a limit the program gets SIGTERM, and
// SIGKILL a moment later. Several threads may call this at once. A signal handler without
// SA_RESTART that interrupts it stops the job, which then ends as SANDBOX_FAILED.
SandboxResult sandbox_run(const SandboxJob *job);
void sandbox_result_free(SandboxResult *result);

// A memfd with one unsigned int: how many jobs are running, so that each can take its share of the
// cores. Processes that are forked after the first call share the count. -1 if there is none.
int sandbox_run_count_file(void);

// NULL if this machine and user can give `mode`; otherwise the reason.
const char *sandbox_unavailable(SandboxMode mode);

// A new private folder directly under TMPDIR, as a malloc'd path; NULL and errno on failure.
// Its path is safe within a shell's double quotes and in a search path: failing that, it is in
// /tmp.
char *sandbox_make_folder(void);
// Removes a folder with all that it holds, following no links.
bool sandbox_remove_folder(const char *path);
