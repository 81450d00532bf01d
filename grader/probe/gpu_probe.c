// Prints "COUNT ARCHITECTURE DRIVER_VERSION NAME" if a GPU can be used, or else why not.
// It is a program of its own because a driver can hang, and must not be loaded before a fork.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { COMPUTE_CAPABILITY_MAJOR = 75, COMPUTE_CAPABILITY_MINOR = 76 };

static void *driver;

static void *find(const char *name) {
    void *function = dlsym(driver, name);
    if (!function) {
        printf("the NVIDIA driver is too old: it lacks %s", name);
        exit(1);
    }
    return function;
}

static void check(int error) {
    const char *text = NULL;
    if (!error)
        return;
    ((int (*)(int, const char **))find("cuGetErrorString"))(error, &text);
    printf("the NVIDIA driver says: %s", text ? text : "unknown error");
    exit(1);
}

static int attribute(int which, int device) {
    int value = 0;
    check(((int (*)(int *, int, int))find("cuDeviceGetAttribute"))(&value, which, device));
    return value;
}

int main(void) {
    driver = dlopen("libcuda.so.1", RTLD_LAZY);
    // Inside `wb exec`, or with lib/wb on the library path, that name is the virtual GPU's.
    if (!driver || dlsym(driver, "wb_virtual_gpu")) {
        printf("there is no NVIDIA driver");
        return 1;
    }
    int count = 0, version = 0, device = 0;
    char name[256] = "";
    void *context;
    check(((int (*)(unsigned))find("cuInit"))(0));
    check(((int (*)(int *))find("cuDriverGetVersion"))(&version));
    check(((int (*)(int *))find("cuDeviceGetCount"))(&count));
    check(((int (*)(int *, int))find("cuDeviceGet"))(&device, 0));
    check(((int (*)(char *, int, int))find("cuDeviceGetName"))(name, sizeof name, device));
    // A card that is reserved or has failed answers all of the above, but gives no context.
    check(((int (*)(void **, int))find("cuDevicePrimaryCtxRetain"))(&context, device));
    printf("%d %d %d %s", count,
           10 * attribute(COMPUTE_CAPABILITY_MAJOR, device) +
               attribute(COMPUTE_CAPABILITY_MINOR, device),
           version, name);
    return 0;
}
