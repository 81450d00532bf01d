// A program may read a file into one part of a pinned buffer while a copy takes another part from
// the same page. The kernel would refuse a guarded page, so these calls open it first. That also
// finds a program which writes out results that it has not waited for.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "client/core/call.h"
#include "client/core/guards.h"

// The C library's own function of that name.
#define NEXT(name)                                                                                 \
    ({                                                                                             \
        static void *_Atomic next;                                                                 \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #name);                                                        \
        (__typeof__(name) *)atomic_load(&next);                                                    \
    })

// Defines a call that reads into, or writes from, `size` bytes at `buffer`.
#define GUARDED(type, name, writes, size, parameters, arguments)                                   \
    type name parameters {                                                                         \
        vgpu_range bytes = {(uintptr_t)buffer, size};                                              \
        bool opened = vgpu_open_for_system_call(bytes, writes, __builtin_return_address(0));       \
        type result = NEXT(name)(UNPACK arguments);                                                \
        if (opened)                                                                                \
            vgpu_close_after_system_call(bytes);                                                   \
        return result;                                                                             \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
GUARDED(ssize_t, read, true, size, (int file, void *buffer, size_t size), (file, buffer, size))
GUARDED(ssize_t, write, false, size, (int file, const void *buffer, size_t size),
        (file, buffer, size))
GUARDED(ssize_t, pread, true, size, (int file, void *buffer, size_t size, off_t at),
        (file, buffer, size, at))
GUARDED(ssize_t, pwrite, false, size, (int file, const void *buffer, size_t size, off_t at),
        (file, buffer, size, at))
// Their names under -D_FILE_OFFSET_BITS=64.
ALSO_NAMED(pread, pread64);
ALSO_NAMED(pwrite, pwrite64);
GUARDED(size_t, fread, true, size *count, (void *buffer, size_t size, size_t count, FILE *file),
        (buffer, size, count, file))
GUARDED(size_t, fwrite, false, size *count,
        (const void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file))

// std::ofstream gives its own buffer first, and then the program's.
ssize_t writev(int file, const struct iovec *pieces, int count) {
    vgpu_range last = {0};
    if (count > 0)
        last = (vgpu_range){(uintptr_t)pieces[count - 1].iov_base, pieces[count - 1].iov_len};
    bool opened = vgpu_open_for_system_call(last, false, __builtin_return_address(0));
    ssize_t result = NEXT(writev)(file, pieces, count);
    if (opened)
        vgpu_close_after_system_call(last);
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
