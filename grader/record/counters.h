// What the virtual GPU counts (docs/counters.md), and the names by which reports and rules know it.
#pragma once

typedef enum {
    COUNTER_LAUNCHES,
    COUNTER_STREAMS,
    COUNTER_THREADS,
    COUNTER_GLOBAL_LOADS,
    COUNTER_GLOBAL_STORES,
    COUNTER_GLOBAL_LOAD_BYTES,
    COUNTER_GLOBAL_STORE_BYTES,
    COUNTER_GLOBAL_LOAD_REQUESTS,
    COUNTER_GLOBAL_STORE_REQUESTS,
    COUNTER_GLOBAL_LOAD_SECTORS,
    COUNTER_GLOBAL_STORE_SECTORS,
    COUNTER_GLOBAL_LOAD_SECTORS_IDEAL,
    COUNTER_GLOBAL_STORE_SECTORS_IDEAL,
    COUNTER_SHARED_LOADS,
    COUNTER_SHARED_STORES,
    COUNTER_SHARED_REQUESTS,
    COUNTER_BANK_CONFLICTS,
    COUNTER_CONSTANT_READS,
    COUNTER_GLOBAL_ATOMICS,
    COUNTER_SHARED_ATOMICS,
    COUNTER_BARRIERS,
    COUNTER_BRANCHES,
    COUNTER_DIVERGENT_BRANCHES,
    COUNTER_FLOPS,
    // A stored record has these only where they are not 0.
    COUNTER_ASYNC_COPY_BYTES,
    COUNTER_DEVICE_LAUNCHES,
    COUNTER_TENSOR_OPERATIONS,
    // Only the kernels of a Lineage have these.
    COUNTER_LIBRARY_LAUNCHES,
    COUNTER_SHARED_LOAD_BYTES,
    COUNTER_SHARED_STORE_BYTES,
    COUNTER_BROADCAST_LOAD_BYTES,
    COUNTER_RELOADS,
    COUNTER_COLLECTIVES,
    COUNTER_WORKING_THREADS,
    COUNTER_BUSIEST_THREAD_LOAD_BYTES,
    COUNTER_LONGEST_CHAIN,
    COUNTER_BLOCK_CHAINS,
    COUNTER_OVERLAP_BYTES,
    COUNTER_COUNT
} Counter;
enum { PLAIN_COUNTER_COUNT = COUNTER_ASYNC_COPY_BYTES };

// Those of a kernel, or of one of its lines.
typedef struct {
    double of[COUNTER_COUNT];
} Counts;

typedef struct {
    const char *key;   // in JSON and in rules: "global_loads"
    const char *label; // for people: "global loads"
} CounterName;
extern const CounterName COUNTER_NAMES[COUNTER_COUNT];

typedef enum { COPY_TO_DEVICE, COPY_TO_HOST, COPY_WITHIN_DEVICE, COPY_KIND_COUNT } CopyKind;
// The key for the bytes that were copied in each direction.
extern const char *const COPY_KEYS[COPY_KIND_COUNT];
