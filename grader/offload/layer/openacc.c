// Takes the place of those functions of libgomp that gcc turns OpenACC's directives into, and of
// the routines that move data, wait or choose a device. The device is the host and shares its
// memory, so a compute region is a plain call, and data is counted but need not move.
#include "offload/layer/outputs.h"
#include "offload/layer/tally.h"

#include <stddef.h>
#include <string.h>

// The low byte of a clause's kind. With any other bit, it is about a pointer or a private copy.
enum { MAP_KIND = 0xff, MAP_TO = 1 << 0, MAP_FROM = 1 << 1, MAP_FORCE = 1 << 7 };
enum { FLAG_HOST_FALLBACK = 1 << 0 };

typedef struct {
    size_t count;
    const size_t *sizes;
    const unsigned short *kinds;
} Clauses;

// As under if(false). gcc passes the flags inverted.
static bool stays_on_host(int flags) {
    return ~flags & FLAG_HOST_FALLBACK;
}

static void count_data(int flags, Clauses clauses) {
    for (size_t i = 0; !stays_on_host(flags) && i < clauses.count; i++) {
        const int kind = clauses.kinds[i] & MAP_KIND & ~MAP_FORCE;
        if (kind == MAP_TO || kind == (MAP_TO | MAP_FROM))
            wb_tally->bytes_to_device += clauses.sizes[i];
        if (kind == MAP_FROM || kind == (MAP_TO | MAP_FROM))
            wb_tally->bytes_to_host += clauses.sizes[i];
    }
}

void GOACC_data_start(int flags, size_t count, void **addresses, const size_t *sizes,
                      const unsigned short *kinds) {
    count_data(flags, (Clauses){count, sizes, kinds});
    wb_outputs_open();
    for (size_t i = 0; !stays_on_host(flags) && i < count; i++)
        if ((kinds[i] & MAP_KIND & ~MAP_FORCE) == MAP_FROM)
            wb_outputs_add(addresses[i], sizes[i]);
}

void GOACC_data_end(void) {
    wb_outputs_close();
}

void GOACC_parallel_keyed(int flags, void (*region)(void *), size_t count, void **addresses,
                          const size_t *sizes, const unsigned short *kinds, ...) {
    GOACC_data_start(flags, count, addresses, sizes, kinds);
    wb_tally->launches += !stays_on_host(flags);
    if (stays_on_host(flags) || !wb_skips_kernels)
        region((void *)addresses);
    else
        wb_outputs_spoil(region, (void *)addresses);
    GOACC_data_end();
}

#define DATA_DIRECTIVE(name)                                                                       \
    void name(int flags, size_t count, void **addresses, const size_t *sizes,                      \
              const unsigned short *kinds, ...) {                                                  \
        (void)addresses;                                                                           \
        count_data(flags, (Clauses){count, sizes, kinds});                                         \
    }

DATA_DIRECTIVE(GOACC_enter_data)
DATA_DIRECTIVE(GOACC_exit_data)
DATA_DIRECTIVE(GOACC_enter_exit_data) // before gcc 12
DATA_DIRECTIVE(GOACC_update)

// The forms that end in _async have one more argument, and most forms return nothing. Neither
// matters to the caller.
#define DATA_ROUTINE(name, direction)                                                              \
    void *name(void *host, size_t bytes) {                                                         \
        wb_tally->direction += bytes;                                                              \
        return host;                                                                               \
    }

DATA_ROUTINE(acc_copyin, bytes_to_device)
DATA_ROUTINE(acc_copyin_async, bytes_to_device)
DATA_ROUTINE(acc_pcopyin, bytes_to_device)
DATA_ROUTINE(acc_present_or_copyin, bytes_to_device)
DATA_ROUTINE(acc_update_device, bytes_to_device)
DATA_ROUTINE(acc_update_device_async, bytes_to_device)
DATA_ROUTINE(acc_copyout, bytes_to_host)
DATA_ROUTINE(acc_copyout_async, bytes_to_host)
DATA_ROUTINE(acc_copyout_finalize, bytes_to_host)
DATA_ROUTINE(acc_copyout_finalize_async, bytes_to_host)
DATA_ROUTINE(acc_update_self, bytes_to_host)
DATA_ROUTINE(acc_update_self_async, bytes_to_host)

// These are for memory from acc_malloc, which is apart from the program's own.
#define COPY_ROUTINE(name, direction)                                                              \
    void name(void *to, const void *from, size_t bytes) {                                          \
        wb_tally->direction += bytes;                                                              \
        memmove(to, from, bytes);                                                                  \
    }

COPY_ROUTINE(acc_memcpy_to_device, bytes_to_device)
COPY_ROUTINE(acc_memcpy_to_device_async, bytes_to_device)
COPY_ROUTINE(acc_memcpy_from_device, bytes_to_host)
COPY_ROUTINE(acc_memcpy_from_device_async, bytes_to_host)

// These ignore any arguments.
#define IDLE_ROUTINE(name, result)                                                                 \
    int name(void) {                                                                               \
        return result;                                                                             \
    }

// The one device answers to every type. libgomp would end a program that asks for NVIDIA's.
IDLE_ROUTINE(acc_get_num_devices, 1)
IDLE_ROUTINE(acc_init, 0)
IDLE_ROUTINE(acc_shutdown, 0)
IDLE_ROUTINE(acc_set_device_type, 0)
IDLE_ROUTINE(acc_set_device_num, 0)

// Work is done as it is asked for, so there is never any to wait for.
IDLE_ROUTINE(GOACC_wait, 0)
IDLE_ROUTINE(acc_wait, 0)
IDLE_ROUTINE(acc_wait_async, 0)
IDLE_ROUTINE(acc_wait_all, 0)
IDLE_ROUTINE(acc_wait_all_async, 0)
IDLE_ROUTINE(acc_async_wait, 0)
IDLE_ROUTINE(acc_async_wait_all, 0)
IDLE_ROUTINE(acc_async_test, 1)
IDLE_ROUTINE(acc_async_test_all, 1)
