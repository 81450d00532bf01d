// What a watch remembers, for the files of this folder.
//
// The history is a list of events. Every register of every thread carries a *provenance*: the loads
// that its value was computed from. Every byte of memory carries the event that last wrote it. A
// load points to that event, and a store to its register's provenance, so events form a graph that
// can be walked from a value back to the host's uploads.
#ifndef VGPU_CHECK_WATCH_HISTORY_H
#define VGPU_CHECK_WATCH_HISTORY_H

#include "check/watch/watch.h"
#include "exec/warp.h"

// 0 for none, an event's number, or JOIN_BIT and the number of a pair of provenances.
typedef uint32_t vgpu_provenance;
#define JOIN_BIT 0x80000000U

typedef enum {
    EVENT_NONE,      // number 0: nothing has written this byte
    EVENT_FORGOTTEN, // number 1: something did, when the history was full
    EVENT_LOAD,
    EVENT_STORE,
    EVENT_ATOMIC, // its write. The event before it is its load
    EVENT_UPLOAD,
    EVENT_FILL,
    EVENT_LIBRARY,
    // These are of a whole warp.
    EVENT_BRANCH,
    EVENT_BARRIER,
    EVENT_EXIT,
} vgpu_event_kind;

typedef struct {
    vgpu_place place;
    union {
        struct {
            // In bytes from the array's start. For an upload, where its first byte would lie.
            int64_t offset;
            union {
                uint64_t value;
                uint32_t upload;
                const char *call; // the name of a fill or a library call
            };
        };
        struct {
            uint32_t lanes, taken; // of those that came, the ones that branched, waited or left
            uint32_t instruction;
        };
    };
    uint32_t run; // the block's
    uint32_t array;
    vgpu_provenance
        source; // of a load, the event that wrote it; of a store, its value's provenance
    vgpu_provenance address; // the provenance of its address
    uint16_t thread;         // in its block; for a warp, the first
    uint8_t kind, size;
    char type; // as in a ptx_type
    bool outside;
    bool stands_for_warp; // a store whose event serves for the other lanes' too, to save room
} vgpu_event;

// A region, remembered beyond its release.
typedef struct vgpu_watched_array {
    vgpu_region *region; // NULL once released
    uint32_t *writers;   // an event for each byte; likewise
    uint32_t number;
    const char *name;
    vgpu_region_kind kind;
    vgpu_place allocated_at;
    uint64_t size;
    uint8_t element; // the size of its smallest access
    bool holds_floats;
    uint32_t last_store; // an event
    uint32_t reported;   // its place in the report, counted from 1
} vgpu_watched_array;

enum { FINGERPRINT_BYTES = 32 };

// Bytes from the host. Their two ends let whoever knows the program's input recognise them.
typedef struct {
    uint32_t array;
    uint64_t offset, size;
    uint8_t head[FINGERPRINT_BYTES], tail[FINGERPRINT_BYTES];
    uint32_t reported;
} vgpu_upload;

typedef struct {
    const vgpu_kernel *kernel;
    uint32_t grid[3], block[3];
    uint32_t ordinal; // among the launches of kernels of its name, counted from 1
    vgpu_place place;
} vgpu_watched_launch;

// One block of one launch. Unless it is `detailed`, only its stores to global memory are events.
typedef struct {
    uint32_t launch;
    uint64_t block;
    uint32_t first_event, end_event; // other blocks' events may lie between them
    bool detailed;
    bool cut_short; // the history filled up while it ran
} vgpu_block_run;

// A thread that the question names.
typedef struct {
    bool given;
    const char *kernel; // NULL for any
    uint32_t ordinal;
    uint32_t block[3], thread[3];
    uint32_t run; // once it has started
} vgpu_selector;

enum { WINDOW_BYTES = 512 };

// The value whose origin is wanted: number `index` of an array of `count` in the host's memory.
typedef struct {
    bool given;
    uint64_t index, count;
    uint64_t columns, channels; // its shape
    uint32_t size;
    uint64_t first, length; // the values in `window`, among which it is
    uint8_t window[WINDOW_BYTES];
} vgpu_sought_value;

// How sure it is that a value which the host read back is the one sought.
typedef enum {
    MATCH_NONE,
    MATCH_INGREDIENT, // it is not, but the host may have computed that one from it
    MATCH_SAME_PLACE, // likewise, and it has the same index
    MATCH_VALUE,      // an unusual value is equal, as when the host reorders an array
    MATCH_LIKELY,     // and either its index or its neighbours agree
    MATCH_CERTAIN,    // both do
} vgpu_match;

typedef struct {
    uint64_t start, end;
} vgpu_interval;

enum { MOST_EDGES = 128 };

// The rows, or columns, at which another block's values begin.
typedef struct {
    int places[MOST_EDGES];
    int count;
} vgpu_edges;

typedef struct {
    vgpu_match match;
    vgpu_event load;     // as if a thread had loaded it
    uint32_t launches;   // how many had started
    uint32_t last_store; // to any part of its array
    // If no kernel wrote it: the values that were read back with it, and those that kernels wrote.
    vgpu_interval copied, *written;
    uint32_t written_spans;
    uint64_t written_count;
    uint32_t nearest_store; // an event, or 0
    vgpu_edges row_edges, column_edges;
} vgpu_sighting;

struct vgpu_watch {
    vgpu_arena arena;
    vgpu_sought_value sought;
    vgpu_selector chosen; // the thread to trace
    vgpu_selector writer; // a block to keep in detail, however long the run
    bool wants_trace;

    vgpu_event *events;
    vgpu_provenance (*joins)[2];
    uint32_t event_count, join_count;
    vgpu_watched_array **arrays;
    vgpu_upload *uploads;
    vgpu_watched_launch *launches;
    vgpu_block_run *runs; // number 0 is no run
    uint32_t array_count, upload_count, launch_count, run_count;
    uint32_t uploads_settled; // that have their fingerprints

    vgpu_interval host_run; // the latest read-backs that lie end to end in the host's memory
    vgpu_sighting sighting;
};

// history.c
bool vgpu_history_is_full(const vgpu_watch *watch);
uint32_t vgpu_add_event(vgpu_watch *watch, const vgpu_event *event);
vgpu_provenance vgpu_join(vgpu_watch *watch, vgpu_provenance a, vgpu_provenance b);
vgpu_watched_array *vgpu_watched(vgpu_watch *watch, vgpu_region *region);
void vgpu_set_writer(vgpu_watched_array *array, uint64_t offset, uint64_t size, uint32_t event);
// Fills in the value and the source of a load that lies inside the array.
void vgpu_complete_load(const vgpu_watch *watch, const vgpu_watched_array *array, vgpu_event *load);
void vgpu_add_upload(vgpu_watch *watch, vgpu_watched_array *array, uint64_t offset, uint64_t size,
                     vgpu_place place);
void vgpu_settle_uploads(vgpu_watch *watch);
// The index of a thread or block, or false if the shape does not hold it.
bool vgpu_index_in(const uint32_t position[3], const uint32_t shape[3], uint64_t *index);

// search.c
void vgpu_search_read_back(vgpu_watch *watch, vgpu_watched_array *array, uint64_t offset,
                           uint64_t size, uint64_t host_address);

static inline bool vgpu_is_threads_write(const vgpu_event *event) {
    return event->kind == EVENT_STORE || event->kind == EVENT_ATOMIC;
}

static inline const vgpu_watched_launch *vgpu_launch_of_run(const vgpu_watch *watch, uint32_t run) {
    return &watch->launches[watch->runs[run].launch];
}

#endif
