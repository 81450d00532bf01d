// Catches a host that uses pinned or managed memory without waiting for the work that uses it too.
//
// Work *claims* the bytes that it reads or writes, until the host has waited for it. The client is
// told to protect their pages, so that a conflicting access faults and comes to host_accesses.c,
// which judges it byte by byte.
#ifndef VGPU_DEVICE_GUARDS_H
#define VGPU_DEVICE_GUARDS_H

#include "device/queue.h"

struct vgpu_host_region;

typedef struct vgpu_claim {
    struct vgpu_host_region *host;
    // A kernel's is one row, from the first byte that it touched to the last. The checkers know
    // which of those it did touch.
    vgpu_box box;
    vgpu_box_size size;
    bool writes, by_kernel;
    const char *name;
    vgpu_place place;
    uint32_t graph_launch;
    bool finished;
    uint32_t finished_at; // on its stream's timeline
    vgpu_range counted;   // the pages whose counts include it
    struct vgpu_claim *next_of_work;
    LIST_ENTRY(vgpu_claim) in_region;
    TAILQ_ENTRY(vgpu_claim) in_timeline;
} vgpu_claim;

typedef struct {
    vgpu_range pages;               // those that can be guarded
    struct vgpu_page_state *states; // NULL until the first claim
    LIST_HEAD(, vgpu_claim) claims;
    vgpu_range stale; // pages whose protection may have to change
    struct vgpu_host_region *next_stale;
} vgpu_region_guards;

typedef struct {
    size_t claim_count;
    TAILQ_HEAD(, vgpu_claim) finished[VGPU_TIMELINES];
    struct vgpu_host_region *stale_regions;
    uint64_t latest_race; // the address
} vgpu_guards;

// For a copy, a fill or a library call. Does nothing unless the host can reach the region.
void vgpu_claim_box(vgpu_device *device, vgpu_work *work, vgpu_region *region, vgpu_box box,
                    vgpu_box_size size, bool writes);

// The interpreter's hook; `context` is the device. The claims count from the end of the turn.
void vgpu_before_kernel_host_access(void *context, vgpu_region *region, uint64_t offset,
                                    uint64_t size, bool writes);
void vgpu_count_kernel_claims(vgpu_device *device, vgpu_work *work);

void vgpu_finish_claims(vgpu_device *device, vgpu_work *work);
void vgpu_release_awaited_claims(vgpu_device *device);

// Releases those of all finished work.
void vgpu_drop_claims(vgpu_device *device);

// The region is about to go.
void vgpu_unguard_region(vgpu_device *device, struct vgpu_host_region *host);

// Tells the client which protections have changed. Every reply comes after this.
void vgpu_update_guards(vgpu_device *device);

void vgpu_protect_pages(vgpu_device *device, vgpu_range pages, int protection);

// Lifts the protection of the pages that hold these bytes, as far as the access needs, until a
// claim on them changes or they are closed again.
void vgpu_open_pages(vgpu_device *device, struct vgpu_host_region *host, vgpu_range bytes,
                     bool for_writing);
int vgpu_page_protection(vgpu_device *device, struct vgpu_host_region *host, uint64_t address);
void vgpu_close_pages(vgpu_device *device, struct vgpu_host_region *host, vgpu_range bytes);

#endif
