// What /proc says about the program's processes.
#include "internal.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Field numbers of /proc/PID/stat, as in proc(5).
enum { PARENT = 4, USER_TIME = 14, CHILDREN_SYSTEM_TIME = 17, THREADS = 20, RESIDENT_PAGES = 24 };

typedef struct {
    char state;
    long long fields[RESIDENT_PAGES + 1];
} TaskStat;

static bool read_text(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool read_stat(const char *folder, pid_t task, TaskStat *stat) {
    char path[96], text[1024];
    snprintf(path, sizeof path, "%s/%d/stat", folder, task);
    // The name before this bracket is the program's to choose.
    char *rest = read_text(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!rest || strlen(rest) < 4)
        return false;
    stat->state = rest[2];
    rest += 3;
    for (int field = PARENT; field <= RESIDENT_PAGES; field++)
        stat->fields[field] = strtoll(rest, &rest, 10);
    return true;
}

// The next numbered entry, or 0 after closing the folder.
static pid_t next_task(DIR *folder) {
    if (!folder)
        return 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        pid_t task = (pid_t)strtol(entry->d_name, NULL, 10);
        if (task > 0)
            return task;
    }
    closedir(folder);
    return 0;
}

long long sandbox_proc_number(const char *path, const char *label) {
    char line[256];
    long long number = 0;
    FILE *file = fopen(path, "re");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) {
            number = strtoll(line + strlen(label), NULL, 10);
            break;
        }
    if (file)
        fclose(file);
    return number;
}

static void add_process(SandboxUsage *usage, pid_t process) {
    TaskStat stat;
    if (!read_stat("/proc", process, &stat))
        return;
    for (int field = USER_TIME; field <= CHILDREN_SYSTEM_TIME; field++)
        usage->cpu_seconds += (double)stat.fields[field] / (double)sysconf(_SC_CLK_TCK);
    usage->tasks += (int)stat.fields[THREADS];

    // Each thread is asked, since a first thread that has ended reports no memory.
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    long long pages = stat.fields[RESIDENT_PAGES];
    DIR *threads = opendir(path);
    for (pid_t thread; (thread = next_task(threads));)
        if (read_stat(path, thread, &stat)) {
            usage->busy |= stat.state == 'R' || stat.state == 'D';
            pages = stat.fields[RESIDENT_PAGES] > pages ? stat.fields[RESIDENT_PAGES] : pages;
        }
    size_t resident = (size_t)pages * (size_t)sysconf(_SC_PAGESIZE);
    snprintf(path, sizeof path, "/proc/%d/status", process);
    size_t shared = (size_t)sandbox_proc_number(path, "RssShmem:") * 1024;
    usage->private_bytes += resident > shared ? resident - shared : 0;
    usage->shared_bytes += shared;
}

SandboxUsage sandbox_group_usage(pid_t leader) {
    SandboxUsage usage = {0};
    DIR *processes = opendir("/proc");
    for (pid_t process; (process = next_task(processes));)
        if (process == leader || getpgid(process) == leader)
            add_process(&usage, process);
    return usage;
}

static bool is_nameless(const char *description, const char *folder) {
    return strstr(description, folder) && strstr(description, " (deleted)");
}

static int count_nameless(pid_t process, const char *folder) {
    char path[64], text[PATH_MAX];
    int count = 0;
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    DIR *files = opendir(path);
    for (struct dirent *entry; files && (entry = readdir(files));) {
        ssize_t length = readlinkat(dirfd(files), entry->d_name, text, sizeof text - 1);
        text[length > 0 ? length : 0] = '\0';
        count += is_nameless(text, folder);
    }
    if (files)
        closedir(files);
    snprintf(path, sizeof path, "/proc/%d/maps", process);
    FILE *maps = fopen(path, "r");
    while (maps && fgets(text, sizeof text, maps))
        count += is_nameless(text, folder);
    if (maps)
        fclose(maps);
    return count;
}

int sandbox_nameless_files(pid_t leader, const char *folder) {
    int count = 0;
    DIR *processes = opendir("/proc");
    for (pid_t process; (process = next_task(processes));)
        if (getpgid(process) == leader)
            count += count_nameless(process, folder);
    return count;
}

void sandbox_kill_children(pid_t spared) {
    TaskStat stat;
    DIR *processes = opendir("/proc");
    for (pid_t process; (process = next_task(processes));)
        if (process != spared && read_stat("/proc", process, &stat) &&
            stat.fields[PARENT] == getpid())
            kill(process, SIGKILL);
}

long sandbox_machine_tasks(void) {
    char text[128];
    const char *total = read_text("/proc/loadavg", text, sizeof text) ? strchr(text, '/') : NULL;
    return total ? strtol(total + 1, NULL, 10) : 0;
}
