#include "base/cores.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// The first two numbers of a file. What is missing or is no number, as "max" is not, gives 0.
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_MAX + NAME_MAX], line[64] = "", *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

// Version 2 of control groups has the quota and its period in one file, and version 1 in two.
static uint32_t own_quota(const char *folder) {
    long long quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    period[0] = quota[1];
    if (quota[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
    }
    if (quota[0] <= 0 || period[0] <= 0)
        return UINT32_MAX;
    return MIN((quota[0] - 1) / period[0] + 1, UINT32_MAX);
}

uint32_t vgpu_cores_of_group(const char *root, const char *group) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, group);
    uint32_t cores = own_quota(folder);
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + strlen(root);) {
        *slash = '\0';
        const uint32_t above = own_quota(folder);
        cores = MIN(cores, above);
    }
    return cores;
}

// Each line is "number:controllers:path". Version 2 names no controllers.
static uint32_t cores_by_quota(void) {
    uint32_t cores = UINT32_MAX;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *path = line;
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (!path)
            continue;
        path[strcspn(path, "\n")] = '\0';
        const char *root = *controllers ? NULL : "/sys/fs/cgroup";
        for (const char *name; (name = strsep(&controllers, ","));)
            root = strcmp(name, "cpu") == 0 ? "/sys/fs/cgroup/cpu" : root;
        const uint32_t quota = root ? vgpu_cores_of_group(root, path) : UINT32_MAX;
        cores = MIN(cores, quota);
    }
    if (groups)
        fclose(groups);
    return cores;
}

uint32_t vgpu_usable_cores(void) {
    cpu_set_t allowed;
    const uint32_t quota = cores_by_quota();
    const uint32_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return MIN(cores, quota);
}

uint32_t vgpu_wanted_threads(void) {
    const char *setting = getenv("WB_VGPU_THREADS");
    char *end = NULL;
    long threads = setting && *setting ? strtol(setting, &end, 10) : 0;
    if (end && (*end || threads < 1)) {
        fprintf(stderr, "wb: WB_VGPU_THREADS is ignored, as it is no number from 1 up: %s\n",
                setting);
        threads = 0;
    }
    threads = threads ? threads : vgpu_usable_cores();
    return MIN(threads, VGPU_MOST_THREADS);
}
