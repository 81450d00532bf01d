// What the sandbox's parts share.
#pragma once

#include "sandbox.h"

#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { SANDBOX_CHILD_FILES = SANDBOX_RUN_COUNT_FD + 1, SANDBOX_COMPANION_OUTPUT = 64 << 20 };

// The program or its companion.
typedef struct {
    const char *const *argv;
    bool is_companion;
    int files[SANDBOX_CHILD_FILES]; // what its first descriptors become; -1 leaves one as it is
    int refusal_channel;            // where it sends its filter's listener, or -1
    uid_t user;                     // who it becomes, or 0 to stay as it is
    pid_t pid;                      // also its process group; 0 until it is started
    bool running;
    int status; // from wait, once it has ended
} SandboxChild;

// One run, in memory that the caller, the supervisor and its children (until exec) share.
typedef struct {
    const SandboxJob *job;
    SandboxChild program, companion;
    SandboxResult result;
} SandboxRun;

// Records the first failure, with errno's text. Returns false.
bool sandbox_fail(SandboxRun *run, const char *action, const char *subject);

void sandbox_supervise(SandboxRun *run, pid_t caller);
// Becomes the child. Returns only on failure.
void sandbox_start(SandboxRun *run, SandboxChild child, pid_t supervisor);

// run_count.c

void sandbox_count_run(int change); // 1 or -1

// environment.c

bool sandbox_set_environment(const SandboxJob *job, const SandboxChild *child);
// The folder on LD_LIBRARY_PATH that holds NVIDIA's driver library (malloc'd), or NULL.
char *sandbox_driver_folder(void);

// processes.c

typedef struct {
    double cpu_seconds;
    size_t private_bytes, shared_bytes; // resident
    int tasks;
    bool busy; // some thread is running, or waiting for a CPU or a disk
} SandboxUsage;

SandboxUsage sandbox_group_usage(pid_t leader);
// Deleted files of `folder` that the group still has open or mapped, and which so take up disk.
int sandbox_nameless_files(pid_t leader, const char *folder);
void sandbox_kill_children(pid_t spared);
long sandbox_machine_tasks(void);
// The number after `label` in a file such as /proc/meminfo, or 0.
long long sandbox_proc_number(const char *path, const char *label);

// folder.c

typedef struct {
    size_t bytes, entries;
} SandboxFolderSize;

SandboxFolderSize sandbox_folder_size(const char *path);
bool sandbox_give_folder(const char *path, uid_t user);

// limits.c

// What the job has used so far.
typedef struct {
    const SandboxRun *run;
    SandboxFolderSize folder_at_start;
    unsigned readings;
    double cpu_seconds, waited_seconds;
    size_t memory_bytes;
    int tasks;
} SandboxMeter;

SandboxMeter sandbox_meter_start(const SandboxRun *run);
// Measures the job, `elapsed` seconds after the last reading.
void sandbox_meter_read(SandboxMeter *meter, double elapsed);
// The time that the job is charged for.
double sandbox_meter_seconds(const SandboxMeter *meter);
// SANDBOX_EXITED when it is within every limit.
SandboxEnd sandbox_limit_passed(const SandboxMeter *meter);
double sandbox_reaped_cpu_seconds(void);

// shortage.c

// Fails the run if the disk that holds its folder is all but full.
bool sandbox_disk_has_room(SandboxRun *run);
// How many processes the kernel has killed for want of memory since it started.
long long sandbox_oom_kills(void);
// Notes it as a hindrance if a process here cannot have the job's memory.
void sandbox_note_memory_cap(SandboxRun *run);
// After a job that did not succeed: fails the run if the machine was short of memory or disk.
void sandbox_blame_shortage(SandboxRun *run, long long oom_kills_at_start);

// refusals.c

bool sandbox_watches_writes(const SandboxJob *job);
void sandbox_send_listener(int channel, int listener);
// -1 if the child sent none before exec.
int sandbox_receive_listener(int channel);
// Answers one call that waits at the listener.
void sandbox_answer_call(SandboxRun *run, int listener);

// user.c

// Reserves a user id, other than `held`, that no other sandbox has until this process ends.
// 0 on failure.
uid_t sandbox_claim_user(uid_t held);
bool sandbox_become_user(uid_t user, bool pass_closed_folders);

// landlock.c and calls.c

int sandbox_landlock_version(void);
bool sandbox_restrict_files(SandboxRun *run, const SandboxChild *child);
bool sandbox_restrict_calls(const SandboxJob *job, const SandboxChild *child);
