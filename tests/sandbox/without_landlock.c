// Usage: without_landlock PROGRAM [ARGUMENTS]
// Runs it as a kernel without Landlock would.
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>

enum { LANDLOCK_CREATE_RULESET = 444 };

int main(int argc, char **argv) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (argc > 1 &&
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), LANDLOCK_CREATE_RULESET, 0) == 0 &&
        seccomp_load(filter) == 0)
        execvp(argv[1], argv + 1);
    return 127;
}
