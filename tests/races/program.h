// A random program: a few threads, each with its own straight run of accesses, fences, flags, locks
// and barriers.
#ifndef TESTS_RACES_PROGRAM_H
#define TESTS_RACES_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

enum { BLOCKS = 3, WARPS = 3, THREADS = 7, WORDS = 40, MOST_EVENTS = 256 };

// Global memory holds the data words, then a word for each flag and lock, then the locks' times.
enum { FLAGS_AT = 4 * WORDS, TIMES_AT = FLAGS_AT + 4 * MOST_EVENTS };
enum { MEMORY_BYTES = TIMES_AT + 4 * MOST_EVENTS };

typedef enum { LOAD, STORE, ADD, FENCE, SET, WAIT, LOCK, UNLOCK, BARRIER } event_kind;

// How a flag is set or read.
typedef enum { VOLATILE, ATOMIC, RELAXED, ORDERING } flag_style;

typedef enum { OF_BLOCK, OF_WARP, OF_LANES, OF_WARPS, ARRIVAL } barrier_style;

typedef struct {
    event_kind kind;
    int thread;
    int object;     // the word, flag, lock or barrier
    int style;      // of a flag or a barrier
    bool narrow;    // of block scope
    uint32_t value; // that a wait is for; a barrier's lanes or its number
} event;

typedef struct {
    int block, warp, lane;
} thread;

// The events are in an order in which they could run. Odd words are in shared memory.
typedef struct {
    thread threads[THREADS];
    event events[MOST_EVENTS];
    int count, objects;
} program;

void make_program(program *p, uint64_t seed);

// The accesses to word w are at line w + 1. Free it.
char *ptx_of(const program *p);

#endif
