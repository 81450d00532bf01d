// What the virtual GPU saw in one run: findings, counters, and where the run was cut short.
// Texts are printable and, unless a comment says so, never NULL.
#pragma once

#include "record/counters.h"
#include "record/estimate.h"
#include "record/place.h"
#include "support/arena.h"

#include <stdbool.h>

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_COUNT } Severity;
extern const char *const SEVERITY_NAMES[SEVERITY_COUNT];

typedef struct {
    const char *kind; // such as "race"
    Severity severity;
    const char *message, *cause;
    double count;
    LIST_OF(Place) locations;
} Finding;

typedef struct {
    int grid[3], block[3];
    double shared_bytes, launches;
} LaunchShape;

typedef struct {
    Place place;
    Counts counts;
} LineCounts;

typedef struct {
    const char *name;
    bool is_library_call;
    int device; // a kernel is listed once for each GPU that ran it
    Counts counts;
    LIST_OF(LaunchShape) shapes;
    LIST_OF(LineCounts) lines;
    KernelEstimate estimate;
} Kernel;
typedef LIST_OF(Kernel) Kernels;

enum { READ_BACK_GROUPS = 16 };

// Where the values that the host read back came from (vgpu/device/lineage/lineage.h). It is empty
// unless the virtual GPU was asked. Its kernels have neither shapes nor lines.
typedef struct {
    int read_backs[READ_BACK_GROUPS]; // how many each group has
    Kernels all_kernels;
    Kernels answer_kernels; // with only the launches that the read-backs depend on
} Lineage;

// Where a run was when it crashed or was stopped.
typedef struct {
    const char *what; // a message or, for `endless`, the kernel's name; NULL if it did not happen
    Place place;
} Stop;

typedef struct {
    bool reported; // if false, nothing was measured: the zeros below are not counts
    LIST_OF(Finding) findings;
    Kernels kernels;
    Lineage lineage;
    double copied_bytes[COPY_KIND_COUNT];
    double peer_bytes; // of those within the device, the ones from one GPU to another
    double streams;
    double values_from_kernels; // of the answer; known only for OpenCL and OpenACC
    RunEstimate estimate;
    const char *unsupported; // what the virtual GPU lacked, or NULL
    Stop crash, endless, interrupted;
    bool deadlocked;                 // the `endless` kernel could never have ended
    struct Explanation *explanation; // NULL unless the run was watched
} Checks;

bool place_equals(const Place *a, const Place *b);
// Its first location, which is unknown if it has none.
Place finding_place(const Finding *finding);
// Whether one of the finding's locations is the same as the one before, as when a line races with
// itself.
bool finding_repeats_place(const Finding *finding, const Place *place);
bool finding_is_about_unwritten(const Finding *finding);

bool checks_have_error(const Checks *checks);
// Where the run crashed or was stopped. The place is unknown if it did neither.
Place checks_last_place(const Checks *checks);
