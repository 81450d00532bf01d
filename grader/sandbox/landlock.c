// Which files a confined program can reach.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel's interface is written out here because the running kernel often knows more than
// the headers that we are built with.
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
    REMOVE_DIR = 1 << 4,
    REMOVE_FILE = 1 << 5,
    MAKE_DIR = 1 << 7,
    MAKE_REG = 1 << 8,
    ALL_OF_VERSION_1 = (1 << 13) - 1,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    IOCTL_DEV = 1 << 15,
};
enum { BIND_AND_CONNECT_TCP = 3, SCOPE_SOCKETS_AND_SIGNALS = 3 };

typedef struct {
    uint64_t files, network, scopes;
} Handled;

typedef struct __attribute__((packed)) {
    uint64_t access;
    int32_t parent;
} PathRule;

enum {
    READ = READ_FILE | READ_DIR | EXECUTE,
    WRITE = READ | WRITE_FILE | TRUNCATE,
    DEVICE = WRITE | IOCTL_DEV,
    SCRATCH = WRITE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | REFER,
    FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV,
};

typedef struct {
    const char *pattern;
    uint64_t access;
} Grant;

// Not all of /usr: an installed wb keeps assignments in share/ and generators in libexec/.
// Not all of /proc: it shows other processes' command lines.
static const Grant SYSTEM[] = {
    {"/{bin,lib,lib64}", READ},
    {"/usr/{bin,include,lib,lib64,libexec/gcc,local/include,local/lib,local/lib64}", READ},
    {"/etc/{ld.so.cache,ld.so.conf,ld.so.conf.d,localtime,os-release}", READ},
    {"/usr/share/zoneinfo", READ},
    {"/proc/{self,cpuinfo,meminfo,loadavg,stat,uptime,version}", READ},
    {"/sys/devices/system/cpu", READ},
    {"/dev/{zero,random,urandom}", READ},
    {"/dev/null", WRITE},
    {NULL, 0},
};

// CUDA names its threads by writing under /proc/self/task. /dev/dxg is the GPU under WSL2.
static const Grant GPU[] = {
    {"/dev/{nvidia*,dxg}", DEVICE},
    {"/dev/zero", WRITE},
    {"/proc/self", WRITE},
    {"/proc/{driver/nvidia*,devices,filesystems,modules,sys/vm}", READ},
    {"/sys/{bus/pci,devices,module}", READ},
    {"/usr/local/nvidia", READ},
    {NULL, 0},
};

typedef struct {
    SandboxRun *run;
    int file;
    uint64_t handled;
} Ruleset;

int sandbox_landlock_version(void) {
    return (int)syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
}

static Handled handled_by(int version) {
    return (Handled){.files = ALL_OF_VERSION_1 | (version >= 2 ? REFER : 0) |
                              (version >= 3 ? TRUNCATE : 0) | (version >= 5 ? IOCTL_DEV : 0),
                     .network = version >= 4 ? BIND_AND_CONNECT_TCP : 0,
                     .scopes = version >= 6 ? SCOPE_SOCKETS_AND_SIGNALS : 0};
}

static bool allow(const Ruleset *ruleset, const char *path, uint64_t access) {
    struct stat status;
    PathRule rule = {access & ruleset->handled, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent < 0 || fstat(rule.parent, &status) < 0)
        return sandbox_fail(ruleset->run, "open", path);
    if (!S_ISDIR(status.st_mode))
        rule.access &= FOR_FILES;
    bool added = syscall(ADD_RULE, ruleset->file, RULE_PATH_BENEATH, &rule, 0) == 0 ||
                 sandbox_fail(ruleset->run, "allow", path);
    close(rule.parent);
    return added;
}

static bool allow_where_present(const Ruleset *ruleset, const Grant *grants) {
    bool allowed = true;
    for (; grants->pattern; grants++) {
        glob_t found = {0};
        glob(grants->pattern, GLOB_BRACE, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (access(found.gl_pathv[i], F_OK) == 0)
                allowed &= allow(ruleset, found.gl_pathv[i], grants->access);
        globfree(&found);
    }
    return allowed;
}

static bool allow_gpu(const Ruleset *ruleset) {
    char *driver = sandbox_driver_folder();
    bool allowed = allow_where_present(ruleset, GPU) && (!driver || allow(ruleset, driver, READ));
    free(driver);
    return allowed;
}

static int create_ruleset(Handled handled) {
    int file = (int)syscall(CREATE_RULESET, &handled, sizeof handled, 0);
    // RHEL 9.7 reports a version that has scopes, and refuses them. The system call filter keeps
    // signals and sockets within the sandbox anyway.
    if (file < 0 && errno == EINVAL && handled.scopes) {
        handled.scopes = 0;
        return create_ruleset(handled);
    }
    return file;
}

bool sandbox_restrict_files(SandboxRun *run, const SandboxChild *child) {
    const SandboxJob *job = run->job;
    Handled handled = handled_by(sandbox_landlock_version());
    Ruleset ruleset = {run, create_ruleset(handled), handled.files};
    if (ruleset.file < 0)
        return sandbox_fail(run, "start", "Landlock");
    bool allowed = allow_where_present(&ruleset, SYSTEM);
    if (child->is_companion)
        allowed = allowed && allow(&ruleset, child->argv[0], READ);
    else
        allowed =
            allowed && allow(&ruleset, job->folder, SCRATCH) && (!job->gpu || allow_gpu(&ruleset));
    for (const char *const *path = job->readable; allowed && path && *path; path++)
        allowed = allow(&ruleset, *path, READ);
    return allowed &&
           (syscall(RESTRICT_SELF, ruleset.file, 0) == 0 || sandbox_fail(run, "apply", "Landlock"));
}
