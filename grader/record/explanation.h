// What a watched run showed: where one value of the answer came from, and what one thread did
// (docs/explanations.md). Texts are printable and, unless a comment says so, never NULL.
#pragma once

#include "record/checks.h"

#include <stddef.h>
#include <stdint.h>

// One of a dataset's inputs, or the answer.
typedef struct {
    const char *name;
    int rank; // as in a wb_array
    size_t rows, columns, channels;
} DataShape;

typedef struct {
    size_t start, end;
} Span;
typedef LIST_OF(Span) Spans;

// An allocation, a variable or a shared array.
typedef struct {
    const char *name;  // or NULL
    const char *space; // "global", "shared" or "constant"
    size_t bytes;
    bool shares_name; // with another, as when one function allocates them all
    Place allocated_at;
    const DataShape *answer; // if it holds the whole answer and nothing else, or NULL
} DeviceArray;

enum { FINGERPRINT_BYTES = 32 };

// Bytes that the host copied to the device.
typedef struct {
    size_t bytes;
    uint8_t head[FINGERPRINT_BYTES], tail[FINGERPRINT_BYTES];
    // If they are part of an input: the first value's index there, and the size of each.
    const DataShape *input;
    size_t first, value_size;
} HostCopy;

// What had put a loaded value there.
typedef enum {
    SOURCE_KERNEL,
    SOURCE_HOST,
    SOURCE_FILL,
    SOURCE_LIBRARY,
    SOURCE_INITIAL, // a variable's initialiser
    SOURCE_NOTHING,
    SOURCE_OUTSIDE, // the element lies outside its array
    SOURCE_COUNT
} ValueSource;
extern const char *const SOURCE_NAMES[SOURCE_COUNT];

// An element as it was loaded or stored.
typedef struct {
    DeviceArray *array; // NULL where there is no element
    int64_t index;
    size_t size;
    const char *value; // NULL if it is a secret
    Place place;       // of the access
    ValueSource source;
    const char *writer; // the kernel or call, or NULL
    Place written_at;
    const HostCopy *upload; // or NULL
    size_t upload_byte;
} Element;

typedef struct {
    const char *kernel; // NULL where there is no launch
    int number;         // among that kernel's launches, counted from 1
    int grid_size[3], block_size[3];
    Place place;
} WatchedLaunch;

typedef struct {
    WatchedLaunch launch;
    int block[3], thread[3];
} Thread;

// Some threads, by the first of them and a line that it came to.
typedef struct {
    double count;
    Thread first;
    Place place;
} Threads;

// Elements of one array that fed a value, all from one kind of source.
typedef struct {
    size_t count;
    LIST_OF(Element) reads; // by index; at least one, and for a large group only the first
    bool is_index;          // they only chose where something was loaded or stored
    bool is_constant;       // the same launch had stored them, from no load
    Threads returned_early, stored_later; // why shared memory was unwritten
} ReadGroup;

// A thread's store, and what it was computed from.
typedef struct {
    Thread thread;
    Element element;
    double updates; // the atomic ones that made it, or 0
    bool detailed;  // if false, the launch was too long for its loads to be kept
    LIST_OF(const DeviceArray *) through;
    LIST_OF(ReadGroup) groups;
} Write;

// For an element that no kernel wrote. The spans are of its array's elements.
typedef struct {
    Span copied; // to the host, along with it
    size_t written_count;
    Spans written;
    WatchedLaunch launch;
    Threads idle; // that ended without a store to global memory
} Coverage;

// How the answer's value relates to what the host read back from the device.
typedef enum {
    MATCH_VALUE,      // `element` is that value
    MATCH_PLACE,      // the host computed it; `element` has the same index
    MATCH_INGREDIENT, // the host computed it; `element` is one of more values that it read back
    MATCH_NONE,       // the host computed it
    MATCH_COUNT
} Match;

typedef struct {
    const DataShape *answer; // NULL if it is the type or shape that is wrong, which the host gave
    size_t index;            // in the answer
    const char *actual;
    bool is_wrong;
    Match match;
    Element element;
    const Coverage *coverage; // NULL if a kernel or a library wrote the element
    LIST_OF(Write) writes;    // the element's own, then some by earlier launches that fed it
    // A later kernel that stored to the array, but not to this element.
    WatchedLaunch passed_over_by;
    // The rows and columns, or for a vector the indices, at which another block's values begin.
    LIST_OF(size_t) row_edges, column_edges;
} ValueOrigin;

typedef enum {
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_ATOMIC,
    ACTION_BRANCH,
    ACTION_BARRIER,
    ACTION_END,
    ACTION_COUNT
} Action;
extern const char *const ACTION_NAMES[ACTION_COUNT];

typedef struct {
    int number; // counted from 1. A long trace leaves out its middle
    Action action;
    Place place;
    Element element;
    const char *before; // the value that an atomic found
    // Of a branch:
    int next_line; // or 0
    bool leaves;   // the kernel
    int others;    // threads of the warp that go the other way
} Step;

// The bytes of one array that a thread, its warp and its block loaded, or stored.
typedef struct {
    Element first;
    bool writes;
    Spans thread, warp, block;
} Footprint;

typedef struct {
    Thread thread;
    bool detailed;       // if false, nothing else is known
    bool cut_short;      // its block did more than could be kept
    LIST_OF(Step) steps; // only if they were asked for
    LIST_OF(Footprint) footprints;
} Trace;

typedef struct Explanation {
    ValueOrigin *origin; // each may be NULL
    Trace *trace;
    const char *problem; // why something that was asked for is missing, or NULL
    bool is_secret;      // so no value but the answer's own is kept, and no element is to be listed
    HostCopy *uploads;
    size_t upload_count;
} Explanation;

size_t shape_count(const DataShape *shape);
// Whether it has both rows and columns, or else is a line of values.
bool shape_is_plane(const DataShape *shape);
// Such as "row 2, column 5", "row 2, column 5, channel 0" or "index 7".
const char *shape_position(const DataShape *shape, size_t index, Arena *arena);

// The input, or the answer, that an element is part of, and its index there. NULL if there is none.
const DataShape *element_in_data(const Element *element, size_t *index);
// The input or answer that fills the element's whole array, or NULL.
const DataShape *element_array_shape(const Element *element);
