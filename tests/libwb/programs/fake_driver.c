// Stands in for libcuda.so.1, with a device that is busy for as long as it is told.
#include <unistd.h>

int pending_milliseconds;

int cuCtxGetCurrent(void **context) {
    *context = &pending_milliseconds;
    return 0;
}

int cuStreamIsCapturing(void *stream, int *status) {
    (void)stream;
    *status = 0;
    return 0;
}

int cuCtxSynchronize(void) {
    usleep(1000 * pending_milliseconds);
    pending_milliseconds = 0;
    return 0;
}
