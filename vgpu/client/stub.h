// The body of each function that stubs.cmake lists.
#ifndef VGPU_CLIENT_STUB_H
#define VGPU_CLIENT_STUB_H

#include "client/report/process.h"

// For a library that is not linked with ours of the runtime. `caller` is a return address.
_Noreturn void vgpu_stop_in_stand_in(const char *feature, const void *caller);

#ifdef VGPU_STAND_IN
#define STUB(name, text)                                                                           \
    void name(void) {                                                                              \
        vgpu_stop_in_stand_in(text, __builtin_return_address(0));                                  \
    }
#else
#define STUB(name, text)                                                                           \
    void name(void) {                                                                              \
        vgpu_stop_unsupported(text);                                                               \
    }
#endif

#endif
