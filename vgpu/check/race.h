// Finds races: conflicting accesses that order.h leaves unordered. race_filter.h clears most
// accesses 16 words at a time; the rest are judged here.
#ifndef VGPU_CHECK_RACE_H
#define VGPU_CHECK_RACE_H

#include "check/findings.h"
#include "check/intent.h"
#include "check/order.h"
#include "check/proofs.h"
#include "check/shadow.h"

// One side of a race, as a cell remembers it.
typedef struct {
    vgpu_place place;
    const vgpu_kernel *kernel;
    const vgpu_instruction *instruction;
    const vgpu_site *site;
    bool has_intent;
    vgpu_intent intent;
} vgpu_line;

// Reads of shared memory are at first only listed. They matter only if the array is written before
// the next barrier, which in tiled kernels it is not.
enum { MOST_DEFERRED_READS = 4096 };

typedef struct {
    const vgpu_pattern *pattern;
    uint32_t address; // of the origin, in shared memory
    uint32_t who, time;
} vgpu_deferred_read;

typedef struct {
    const vgpu_block *block;
    uint32_t count;
    vgpu_deferred_read reads[MOST_DEFERRED_READS];
} vgpu_deferred_reads;

// Starts as zeros.
typedef struct {
    vgpu_proof_trail trail;
    vgpu_deferred_reads deferred;
    vgpu_line *lines; // from 1
    uint32_t line_count;
    vgpu_arena arena;
    const char *in_step_kernel; // the latest that relied on a warp running in step, and where
    vgpu_finding_key first_in_step;
} vgpu_races;

// Gives the access's site its `who` and its class.
void vgpu_number_line(const vgpu_access *access);
void vgpu_number_site(const vgpu_launch *launch, const vgpu_instruction *at, vgpu_place place);

// Both are good until the next line is numbered.
const vgpu_line *vgpu_line_of(const vgpu_checks *checks, uint32_t who);
const vgpu_intent *vgpu_intent_of(vgpu_checks *checks, uint32_t who);

// Whether it is a strong read of a flag.
bool vgpu_awaits(vgpu_checks *checks, uint32_t who);

// Checks each lane against these cells, and records a store in its own.
void vgpu_judge_lanes(const vgpu_access *access, uint32_t cells);

// How bad an unordered pair is, from best to worst. All between the two ends are warnings.
typedef enum {
    VERDICT_HARMLESS,
    VERDICT_LOOK,
    VERDICT_IN_STEP,
    VERDICT_ONE_VALUE,
    VERDICT_CAP,
    VERDICT_HARMFUL,
} vgpu_verdict;

// One lane's access to one word, and an earlier access to it.
typedef struct {
    const vgpu_access *access;
    uint32_t lane, who;
    uint64_t offset; // of the lane's first byte in this word
    uint32_t earlier_time, earlier_who;
    vgpu_relation relation;
} vgpu_pair;

// race_report.c
void vgpu_report_race(const vgpu_pair *pair, vgpu_verdict verdict);

// "thread 3 of block 1 of scale", for a cell.
vgpu_phrase vgpu_toucher_phrase(const vgpu_checks *checks, uint32_t time, uint32_t who,
                                bool with_kernel);

// Whether these are atomics of two GPUs, whose scopes do not hold each other.
bool vgpu_lacks_system_scope(const vgpu_line *a, const vgpu_line *b);

// streams.c: checks a kernel's access against the copies that it has not waited for.
void vgpu_check_against_transfers(const vgpu_access *access);

// Whether the cells hold an access to these bytes that the current operation has not waited for.
bool vgpu_holds_unawaited_access(const vgpu_checks *checks, const vgpu_cells *cells, uint64_t start,
                                 uint64_t end);

// The words for a race between the current operation and the one that was running at that time,
// which differ between streams and the nodes of a graph.
typedef struct {
    const char *where; // such as "in another stream"
    const char *cause;
    vgpu_phrase ending;
} vgpu_stream_race;

vgpu_stream_race vgpu_describe_stream_race(const vgpu_checks *checks, uint32_t time);

#endif
