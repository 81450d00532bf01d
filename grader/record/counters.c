#include "record/counters.h"

const CounterName COUNTER_NAMES[COUNTER_COUNT] = {
    [COUNTER_LAUNCHES] = {"launches", "launches"},
    [COUNTER_STREAMS] = {"streams", "streams"},
    [COUNTER_THREADS] = {"threads", "threads"},
    [COUNTER_GLOBAL_LOADS] = {"global_loads", "global loads"},
    [COUNTER_GLOBAL_STORES] = {"global_stores", "global stores"},
    [COUNTER_GLOBAL_LOAD_BYTES] = {"global_load_bytes", "bytes loaded"},
    [COUNTER_GLOBAL_STORE_BYTES] = {"global_store_bytes", "bytes stored"},
    [COUNTER_GLOBAL_LOAD_REQUESTS] = {"global_load_requests", "load requests"},
    [COUNTER_GLOBAL_STORE_REQUESTS] = {"global_store_requests", "store requests"},
    [COUNTER_GLOBAL_LOAD_SECTORS] = {"global_load_sectors", "load sectors"},
    [COUNTER_GLOBAL_STORE_SECTORS] = {"global_store_sectors", "store sectors"},
    [COUNTER_GLOBAL_LOAD_SECTORS_IDEAL] = {"global_load_sectors_ideal", "fewest load sectors"},
    [COUNTER_GLOBAL_STORE_SECTORS_IDEAL] = {"global_store_sectors_ideal", "fewest store sectors"},
    [COUNTER_SHARED_LOADS] = {"shared_loads", "shared loads"},
    [COUNTER_SHARED_STORES] = {"shared_stores", "shared stores"},
    [COUNTER_SHARED_REQUESTS] = {"shared_requests", "shared requests"},
    [COUNTER_BANK_CONFLICTS] = {"bank_conflicts", "bank conflicts"},
    [COUNTER_CONSTANT_READS] = {"constant_reads", "constant reads"},
    [COUNTER_GLOBAL_ATOMICS] = {"global_atomics", "global atomics"},
    [COUNTER_SHARED_ATOMICS] = {"shared_atomics", "shared atomics"},
    [COUNTER_BARRIERS] = {"barriers", "barriers"},
    [COUNTER_BRANCHES] = {"branches", "branches"},
    [COUNTER_DIVERGENT_BRANCHES] = {"divergent_branches", "divergent branches"},
    [COUNTER_FLOPS] = {"flops", "flops"},
};

const char *const COPY_KEYS[COPY_KIND_COUNT] = {
    [COPY_TO_DEVICE] = "host_to_device_bytes",
    [COPY_TO_HOST] = "device_to_host_bytes",
    [COPY_WITHIN_DEVICE] = "device_to_device_bytes",
};
