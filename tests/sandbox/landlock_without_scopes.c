// For LD_PRELOAD: the Landlock of RHEL 9.7, whose version has the signal scope, but which refuses
// it.
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>

enum { CREATE_RULESET = 444, SCOPE_SIGNAL = 2 };

typedef struct {
    uint64_t files, network, scopes;
} Handled;

typedef long Syscall(long number, ...);

long syscall(long number, const Handled *handled, long b, long c, long d, long e, long f) {
    if (number == CREATE_RULESET && handled && (handled->scopes & SCOPE_SIGNAL)) {
        errno = EINVAL;
        return -1;
    }
    return ((Syscall *)dlsym(RTLD_NEXT, "syscall"))(number, handled, b, c, d, e, f);
}
