// Gives each OpenCL buffer memory of our own, with a guard zone after it. PoCL's device works in
// that memory, so a kernel that runs past the end changes the zone instead of the heap.
#include "offload/layer/opencl.h"
#include "offload/layer/tally.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { GUARD_BYTES = 64 << 10, ALIGNMENT = 4096 };
// Buffers differ in their junk, so that a copy from one guard zone to another shows.
enum { FIRST_JUNK = 0xc8, KINDS_OF_JUNK = 16 };
static const size_t LARGEST_GUARDED = (size_t)1 << 30;

typedef struct Buffer {
    LIST_ENTRY(Buffer) link;
    unsigned char *memory, junk;
    size_t bytes;
} Buffer;

static LIST_HEAD(, Buffer) buffers;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void check_guard(const Buffer *buffer) {
    for (size_t i = 0; i < GUARD_BYTES; i++)
        if (buffer->memory[buffer->bytes + i] != buffer->junk)
            wb_tally->overrun_buffer_bytes = buffer->bytes;
}

__attribute__((destructor)) static void check_unreleased(void) {
    pthread_mutex_lock(&lock);
    for (const Buffer *buffer = LIST_FIRST(&buffers); buffer; buffer = LIST_NEXT(buffer, link))
        check_guard(buffer);
    pthread_mutex_unlock(&lock);
}

static Buffer *buffer_new(size_t bytes) {
    static unsigned made;
    Buffer *buffer = malloc(sizeof *buffer);
    void *memory;
    if (!buffer || posix_memalign(&memory, ALIGNMENT, bytes + GUARD_BYTES) != 0) {
        free(buffer);
        return NULL;
    }
    pthread_mutex_lock(&lock);
    *buffer =
        (Buffer){.memory = memory, .junk = FIRST_JUNK + made++ % KINDS_OF_JUNK, .bytes = bytes};
    memset(memory, buffer->junk, bytes + GUARD_BYTES);
    LIST_INSERT_HEAD(&buffers, buffer, link);
    pthread_mutex_unlock(&lock);
    return buffer;
}

static void buffer_release(Handle handle, void *context) {
    (void)handle;
    Buffer *buffer = context;
    pthread_mutex_lock(&lock);
    check_guard(buffer);
    LIST_REMOVE(buffer, link);
    pthread_mutex_unlock(&lock);
    free(buffer->memory);
    free(buffer);
}

Handle clCreateBuffer(Handle context, uint64_t flags, size_t bytes, void *host, int32_t *error) {
    if (host)
        wb_tally->bytes_to_device += bytes;
    // The real function gets those that lie in the program's memory, and those that it may refuse.
    const bool copies = flags & CL_MEM_COPY_HOST_PTR;
    const bool can_guard =
        !(flags & CL_MEM_USE_HOST_PTR) && copies == (host != NULL) && bytes <= LARGEST_GUARDED;
    Buffer *buffer = can_guard ? buffer_new(bytes) : NULL;
    if (!buffer)
        return REAL(clCreateBuffer)(context, flags, bytes, host, error);
    if (host)
        memcpy(buffer->memory, host, bytes);
    flags &= ~(uint64_t)(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    Handle handle =
        REAL(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, bytes, buffer->memory, error);
    if (handle)
        clSetMemObjectDestructorCallback(handle, buffer_release, buffer);
    else
        buffer_release(NULL, buffer);
    return handle;
}
