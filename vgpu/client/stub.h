// The body of each function that stubs.cmake lists.
#ifndef VGPU_CLIENT_STUB_H
#define VGPU_CLIENT_STUB_H

#include "client/forward/forward.h"
#include "client/report/process.h"

// vgpu_stop_unsupported, for a library that is not linked with our runtime.
_Noreturn void vgpu_stop_in_stand_in(const char *feature);

#if defined(VGPU_FORWARDS)
#define STUB(name, text) FORWARDER(name)
#elif defined(VGPU_STAND_IN)
#define STUB(name, text)                                                                           \
    void name(void) {                                                                              \
        vgpu_stop_in_stand_in(text);                                                               \
    }
#else
#define STUB(name, text)                                                                           \
    void name(void) {                                                                              \
        vgpu_stop_unsupported(text);                                                               \
    }
#endif

#endif
