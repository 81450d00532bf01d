// Dynamic parallelism. A launch from the host and all the launches that descend from it are a
// *family*, and one piece of work on the host's stream.
//
// A child runs once its parent has exited or polls, and its own children run before its siblings.
// Each member is an operation of its own, which has waited for no more than the host's launch had.
// What else precedes it is in a vector clock: what its launching thread knew, and the members that
// its stream, an event or a tail launch makes it follow.
#ifndef VGPU_DEVICE_NESTED_FAMILY_H
#define VGPU_DEVICE_NESTED_FAMILY_H

#include "check/vector_clock.h"
#include "device/launches.h"

typedef struct vgpu_edge {
    struct vgpu_member *follower;
    struct vgpu_edge *next;
} vgpu_edge;

// A launch, or with no kernel, a stream's wait for an event. It is *complete* when it has exited
// and all its children are complete.
typedef struct vgpu_member {
    vgpu_grid grid;
    vgpu_place place;
    uint32_t lineage_number;
    struct vgpu_member *parent, *latest_child, *older_sibling;
    LIST_ENTRY(vgpu_member) in_family;
    TAILQ_ENTRY(vgpu_member) in_ready;

    uint32_t unfinished; // predecessors
    vgpu_edge edges[2];  // from its stream, and from an event
    vgpu_edge *followers;
    vgpu_vector_clock *before, *after;

    bool is_tail, has_exited, is_complete;
    uint64_t open_children, open_tails; // the first does not count the second
    struct vgpu_member *first_tail, *last_tail;
    uint64_t completed_launches; // of its descendants, while they count as `may_be_pending`

    // What its threads have made, until it exits (calls.h).
    vgpu_map streams, events, parameter_buffers, errors;
    uint8_t arguments[];
} vgpu_member;

typedef struct vgpu_family {
    vgpu_member *root, *running;
    LIST_HEAD(, vgpu_member) members;
    TAILQ_HEAD(, vgpu_member) ready;
    vgpu_member *latest_ready; // of those that the running member's turn has made so
    uint64_t ready_count;
    uint64_t may_be_pending; // launches that a card might not have completed yet
    uint64_t handles_made;
    vgpu_clock waited;
} vgpu_family;

// At the work's first turn.
vgpu_family *vgpu_create_family(const vgpu_work *work, const vgpu_grid *root);
vgpu_turn vgpu_run_family(vgpu_device *device, vgpu_work *work, vgpu_family *family);
void vgpu_free_family(vgpu_device *device, vgpu_work *work, vgpu_family *family);

// A child of the running member. Fill it in, say what it follows, and then add it.
vgpu_member *vgpu_new_child(vgpu_family *family, size_t argument_bytes);
void vgpu_follow_sibling(vgpu_member *child, vgpu_member *earlier); // which may be NULL
void vgpu_make_tail(vgpu_member *child);
void vgpu_add_child(vgpu_family *family, vgpu_member *child);

#endif
