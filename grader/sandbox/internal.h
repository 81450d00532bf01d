// What the sandbox's parts share.
#pragma once

#include "sandbox.h"

#include <sys/types.h>

// One run, in memory that the caller, the supervisor and the program (until exec) share.
typedef struct {
    const SandboxJob *job;
    int streams[3]; // the program's stdin, stdout and stderr
    uid_t user;     // who the program becomes, or 0 to stay as it is
    SandboxResult result;
} SandboxRun;

typedef struct {
    double cpu_seconds;
    size_t memory_bytes;
    int tasks;
    bool busy; // some thread is running, or waiting for a CPU or a disk
} SandboxUsage;

typedef struct {
    size_t bytes, entries;
} SandboxFolderSize;

// Records the first failure, with errno's text. Returns false.
bool sandbox_fail(SandboxRun *run, const char *action, const char *subject);

void sandbox_supervise(SandboxRun *run, pid_t caller);
// Becomes the program. Returns only on failure.
void sandbox_start(SandboxRun *run, pid_t supervisor);
bool sandbox_set_environment(const SandboxJob *job);

SandboxUsage sandbox_group_usage(pid_t leader);
// Deleted files of `folder` that the group still has open or mapped, and which so take up disk.
int sandbox_nameless_files(pid_t leader, const char *folder);
void sandbox_kill_children(void);
long sandbox_machine_tasks(void);

SandboxFolderSize sandbox_folder_size(const char *path);
bool sandbox_give_folder(const char *path, uid_t user);

// Reserves a user id that no other sandbox has, until this process ends. 0 on failure.
uid_t sandbox_claim_user(void);
bool sandbox_become_user(uid_t user, bool pass_closed_folders);

int sandbox_landlock_version(void);
bool sandbox_restrict_files(SandboxRun *run);
bool sandbox_restrict_calls(bool gpu);

// The folder on LD_LIBRARY_PATH that holds NVIDIA's driver library (malloc'd), or NULL.
char *sandbox_driver_folder(void);
