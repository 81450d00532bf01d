#include <sys/mman.h>
#include <sys/param.h>

#include "base/numbers.h"
#include "device/state.h"

typedef enum { OPEN, READ_ONLY, CLOSED } guard;

static const int PROTECTIONS[] = {
    [OPEN] = PROT_READ | PROT_WRITE, [READ_ONLY] = PROT_READ, [CLOSED] = PROT_NONE};

typedef struct vgpu_page_state {
    uint32_t readers, writers; // claims
    guard told;                // to the client
} page_state;

void vgpu_protect_pages(vgpu_device *device, vgpu_range pages, int protection) {
    vgpu_notice notice = {NOTICE_PROTECT, .protect = {pages, protection}};
    device->port.send(device->port.context, &notice, NULL);
}

static vgpu_range hull_of(vgpu_range a, vgpu_range b) {
    if (a.size == 0 || b.size == 0)
        return a.size ? a : b;
    uint64_t start = MIN(a.address, b.address);
    return (vgpu_range){start, MAX(a.address + a.size, b.address + b.size) - start};
}

// Of those that can be guarded. The bytes begin inside the region.
static vgpu_range pages_holding(const vgpu_device *device, const vgpu_host_region *host,
                                vgpu_range bytes) {
    uint64_t page = device->host_memory.page_size;
    vgpu_range all = host->guards.pages;
    uint64_t start = MAX(bytes.address / page * page, all.address);
    uint64_t end = vgpu_round_up(bytes.address + MIN(bytes.size, host->extent.size), page);
    end = MIN(end, all.address + all.size);
    return start < end ? (vgpu_range){start, end - start} : (vgpu_range){0};
}

static page_state *state_of(const vgpu_device *device, vgpu_host_region *host, uint64_t address) {
    uint64_t page = device->host_memory.page_size;
    vgpu_region_guards *guards = &host->guards;
    if (!guards->states)
        guards->states = vgpu_needed(calloc(guards->pages.size / page, sizeof(page_state)));
    return &guards->states[(address - guards->pages.address) / page];
}

static void mark_stale(vgpu_device *device, vgpu_host_region *host, vgpu_range pages) {
    if (pages.size == 0)
        return;
    if (host->guards.stale.size == 0) {
        host->guards.next_stale = device->guards.stale_regions;
        device->guards.stale_regions = host;
    }
    host->guards.stale = hull_of(host->guards.stale, pages);
}

// `change` is 1 or -1.
static void count_pages(vgpu_device *device, const vgpu_claim *claim, int change) {
    uint64_t count = claim->counted.size / device->host_memory.page_size;
    if (count == 0 || !claim->host->region.bytes)
        return;
    page_state *states = state_of(device, claim->host, claim->counted.address);
    for (uint64_t i = 0; i < count; i++) {
        if (claim->writes)
            states[i].writers += change;
        else
            states[i].readers += change;
    }
    mark_stale(device, claim->host, claim->counted);
}

static void count_claim(vgpu_device *device, vgpu_claim *claim) {
    count_pages(device, claim, -1);
    vgpu_range bytes = {claim->box.start, vgpu_box_span(claim->box, claim->size)};
    claim->counted = pages_holding(device, claim->host, bytes);
    count_pages(device, claim, 1);
}

static vgpu_claim *add_claim(vgpu_device *device, vgpu_work *work, vgpu_claim wanted) {
    vgpu_claim *claim = vgpu_clone(&wanted, sizeof wanted);
    claim->name = work->name;
    claim->place = work->place;
    claim->graph_launch = work->graph_launch;
    claim->next_of_work = work->claims;
    work->claims = claim;
    LIST_INSERT_HEAD(&claim->host->guards.claims, claim, in_region);
    device->guards.claim_count++;
    return claim;
}

void vgpu_claim_box(vgpu_device *device, vgpu_work *work, vgpu_region *region, vgpu_box box,
                    vgpu_box_size size, bool writes) {
    if (!region || !vgpu_is_host_visible(region->kind))
        return;
    vgpu_claim wanted = {(vgpu_host_region *)region, box, size, .writes = writes};
    count_claim(device, add_claim(device, work, wanted));
}

void vgpu_before_kernel_host_access(void *context, vgpu_region *region, uint64_t offset,
                                    uint64_t size, bool writes) {
    vgpu_device *device = context;
    vgpu_work *work = device->queue.running;
    if (!region->bytes || offset >= region->size || size == 0)
        return;
    vgpu_range bytes = {region->address + offset, MIN(size, region->size - offset)};
    vgpu_land_overlapping(device, bytes);

    // The latest moves to the front, so that a kernel with many arrays finds it quickly.
    vgpu_claim **link = &work->claims;
    while (*link && (&(*link)->host->region != region || (*link)->writes != writes))
        link = &(*link)->next_of_work;
    vgpu_claim *claim = *link;
    if (claim) {
        *link = claim->next_of_work;
        claim->next_of_work = work->claims;
        work->claims = claim;
        bytes = hull_of(bytes, (vgpu_range){claim->box.start, claim->size.width});
    } else {
        vgpu_claim wanted = {(vgpu_host_region *)region, .writes = writes, .by_kernel = true};
        claim = add_claim(device, work, wanted);
    }
    claim->box = (vgpu_box){bytes.address, bytes.size, 1};
    claim->size = (vgpu_box_size){bytes.size, 1, 1};
}

void vgpu_count_kernel_claims(vgpu_device *device, vgpu_work *work) {
    for (vgpu_claim *claim = work->claims; claim; claim = claim->next_of_work)
        count_claim(device, claim);
}

void vgpu_finish_claims(vgpu_device *device, vgpu_work *work) {
    uint32_t timeline = work->stream->number % VGPU_TIMELINES;
    for (vgpu_claim *claim = work->claims; claim; claim = claim->next_of_work) {
        mark_stale(device, claim->host, claim->counted); // pages may have been opened meanwhile
        claim->finished = true;
        claim->finished_at = work->clock.seen[timeline];
        if (TAILQ_EMPTY(&device->guards.finished[timeline]))
            TAILQ_INIT(&device->guards.finished[timeline]);
        TAILQ_INSERT_TAIL(&device->guards.finished[timeline], claim, in_timeline);
    }
}

static void release_claims(vgpu_device *device, int timeline, uint32_t until) {
    for (vgpu_claim *claim = TAILQ_FIRST(&device->guards.finished[timeline]), *next;
         claim && claim->finished_at <= until; claim = next) {
        next = TAILQ_NEXT(claim, in_timeline);
        count_pages(device, claim, -1);
        TAILQ_REMOVE(&device->guards.finished[timeline], claim, in_timeline);
        LIST_REMOVE(claim, in_region);
        device->guards.claim_count--;
        free(claim);
    }
}

void vgpu_release_awaited_claims(vgpu_device *device) {
    for (int i = 0; i < VGPU_TIMELINES && device->guards.claim_count > 0; i++)
        release_claims(device, i, device->queue.host.seen[i]);
}

void vgpu_drop_claims(vgpu_device *device) {
    for (int i = 0; i < VGPU_TIMELINES; i++)
        release_claims(device, i, UINT32_MAX);
}

void vgpu_unguard_region(vgpu_device *device, vgpu_host_region *host) {
    if (host->guards.states && host->registered)
        vgpu_protect_pages(device, host->guards.pages, PROTECTIONS[OPEN]);
    free(host->guards.states);
    host->guards.states = NULL;
}

// Gives each page the guard that its claims call for, but no more than `most`, and tells the
// client of each run of pages that changes.
static void set_guards(vgpu_device *device, vgpu_host_region *host, vgpu_range pages, guard most) {
    uint64_t page = device->host_memory.page_size;
    vgpu_range run = {0};
    guard of_run = OPEN;
    for (uint64_t address = pages.address; address < pages.address + pages.size; address += page) {
        page_state *state = state_of(device, host, address);
        guard wanted = state->writers ? CLOSED : state->readers ? READ_ONLY : OPEN;
        wanted = MIN(wanted, most);
        if (run.size && wanted != of_run) {
            vgpu_protect_pages(device, run, PROTECTIONS[of_run]);
            run.size = 0;
        }
        if (wanted == state->told)
            continue;
        state->told = of_run = wanted;
        run = hull_of(run, (vgpu_range){address, page});
    }
    if (run.size)
        vgpu_protect_pages(device, run, PROTECTIONS[of_run]);
}

void vgpu_update_guards(vgpu_device *device) {
    for (vgpu_host_region *host = device->guards.stale_regions; host;
         host = host->guards.next_stale) {
        if (host->region.bytes)
            set_guards(device, host, host->guards.stale, CLOSED);
        host->guards.stale.size = 0;
    }
    device->guards.stale_regions = NULL;
}

void vgpu_open_pages(vgpu_device *device, vgpu_host_region *host, vgpu_range bytes,
                     bool for_writing) {
    vgpu_range pages = pages_holding(device, host, bytes);
    if (pages.size == 0)
        return;
    // Not every processor says whether a fault was a write. On a readable page it must have been.
    page_state *first = state_of(device, host, pages.address);
    for_writing |= first->told != CLOSED;
    vgpu_update_guards(device);
    first->told = CLOSED; // as it faulted, whatever the client was told before
    set_guards(device, host, pages, for_writing ? OPEN : READ_ONLY);
}

int vgpu_page_protection(vgpu_device *device, vgpu_host_region *host, uint64_t address) {
    vgpu_update_guards(device);
    return PROTECTIONS[state_of(device, host, address)->told];
}

void vgpu_close_pages(vgpu_device *device, vgpu_host_region *host, vgpu_range bytes) {
    mark_stale(device, host, pages_holding(device, host, bytes));
}
