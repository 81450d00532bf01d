#include "offload/layer/tally.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 127 }; // as the loader ends a program that it cannot start

Tally *wb_tally;
bool wb_skips_kernels;

// Before the program's own constructors, which may already make calls.
__attribute__((constructor(101))) static void open_tally(void) {
    wb_skips_kernels = getenv(WITHOUT_KERNELS_VARIABLE) != NULL;
    unsetenv(WITHOUT_KERNELS_VARIABLE);
    const char *path = getenv(TALLY_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644) : -1;
    void *mapped = file >= 0 && ftruncate(file, sizeof(Tally)) == 0
                       ? mmap(NULL, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        perror("wb: cannot open $" TALLY_VARIABLE);
        _exit(EXIT_NOT_STARTED);
    }
    close(file);
    wb_tally = mapped;
}
