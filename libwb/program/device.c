// The library links no CUDA. It finds the driver that the program's runtime has loaded, which works
// for a static runtime too, and a driver call does not touch the runtime's last error.
#include "libwb/program/device.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

// A runtime that has no driver under it defines this.
void wb_device_wait(void) __attribute__((weak, visibility("default")));

static struct {
    int (*get_context)(void **context);
    int (*is_capturing)(void *stream, int *status);
    int (*synchronize)(void);
} driver;

static atomic_bool driver_is_bound;

static int is_driver(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    return strstr(library->dlpi_name, "libcuda.so") != NULL;
}

static void bind_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    *(void **)&driver.get_context = dlsym(library, "cuCtxGetCurrent");
    *(void **)&driver.is_capturing = dlsym(library, "cuStreamIsCapturing");
    *(void **)&driver.synchronize = dlsym(library, "cuCtxSynchronize");
    driver_is_bound = driver.get_context && driver.is_capturing && driver.synchronize;
}

// dlopen would search the disk at each timer of a program that never loads the driver.
static bool find_driver(void) {
    static pthread_once_t bound = PTHREAD_ONCE_INIT;
    if (!driver_is_bound && dl_iterate_phdr(is_driver, NULL))
        pthread_once(&bound, bind_driver);
    return driver_is_bound;
}

void wb_wait_for_device(void) {
    void *context = NULL;
    int status;
    if (wb_device_wait)
        wb_device_wait();
    // The default stream refuses the question while a graph is captured, which a wait would spoil.
    else if (find_driver() && driver.get_context(&context) == 0 && context &&
             driver.is_capturing(NULL, &status) == 0)
        driver.synchronize();
}
