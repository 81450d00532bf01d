// Libraries whose functions are another's: our libcuda's are in our libcudart, and most of our
// libnvrtc's are in NVIDIA's. stubs.cmake lists the functions, and each jumps to its namesake.
#ifndef VGPU_CLIENT_FORWARD_H
#define VGPU_CLIENT_FORWARD_H

typedef void vgpu_forwarded(void);

// Each library defines this. It never gives NULL.
__attribute__((visibility("hidden"))) vgpu_forwarded *vgpu_find_forwarded(const char *name);

// The compiler makes the call a jump, which leaves the arguments and the caller's address as they
// are.
#define FORWARDER(name)                                                                            \
    static vgpu_forwarded *target_of_##name;                                                       \
    __attribute__((constructor)) static void find_##name(void) {                                   \
        target_of_##name = vgpu_find_forwarded(#name);                                             \
    }                                                                                              \
    void name(void) {                                                                              \
        target_of_##name();                                                                        \
    }

// Whoever looks for a real driver or compiler can tell ours by this symbol.
#define MARK_AS_VIRTUAL() const char wb_virtual_gpu[] = "This library is wb's."

#endif
