// Answers the GPU probe as a driver would, and nothing more, so that the path for a real GPU can
// be followed without one.
#include <stdio.h>
#include <stdlib.h>

static int setting(const char *name, int usual) {
    return getenv(name) ? (int)strtol(getenv(name), NULL, 10) : usual;
}

int cuInit(unsigned flags) {
    return (int)flags;
}

int cuDriverGetVersion(int *version) {
    *version = setting("STAND_IN_VERSION", 99000);
    return 0;
}

int cuDeviceGetCount(int *count) {
    *count = 1;
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device) {
    snprintf(name, (size_t)size, "Stand-in %d", device);
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const int capability = setting("STAND_IN_CAPABILITY", 90);
    *value = attribute == 75 ? capability / 10 : capability % 10;
    return device;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = NULL;
    return setting("STAND_IN_ERROR", device);
}

int cuGetErrorString(int error, const char **text) {
    *text = error ? "the device is busy" : "no error";
    return 0;
}
