// Counts the jobs that are running, in this process and in all that it forks.
#include "internal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static int file = -1;
static atomic_uint *count;

static void make_count(void) {
    int made = memfd_create("runs", MFD_CLOEXEC);
    void *mapped = made >= 0 && ftruncate(made, sizeof *count) == 0
                       ? mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, made, 0)
                       : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        close(made);
        return;
    }
    file = made;
    count = mapped;
}

int sandbox_run_count_file(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_count);
    return file;
}

void sandbox_count_run(int change) {
    if (sandbox_run_count_file() >= 0)
        atomic_fetch_add(count, change);
}
