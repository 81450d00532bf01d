#include "runtime/core/guards.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>

#include "runtime/core/call.h"
#include "runtime/core/pointers.h"

// Protecting pages is slow, and a loop that makes the mistake makes it in its first rounds.
enum { MOST_REGIONS = 16, MOST_RAISES = 256 };

static vgpu_region *regions[MOST_REGIONS];
static int region_count, raises;
static const vgpu_clock *host_clock; // NULL while the guards are down
static struct sigaction earlier;

void vgpu_want_guard(vgpu_region *region) {
    for (int i = 0; i < region_count; i++)
        if (regions[i] == region)
            return;
    if (region_count < MOST_REGIONS && raises < MOST_RAISES)
        regions[region_count++] = region;
}

static void protect(int access) {
    for (int i = 0; i < region_count; i++)
        if (regions[i]->bytes)
            mprotect(regions[i]->bytes, regions[i]->size, access);
}

static void check_host_access(const vgpu_region *region, uint64_t offset) {
    vgpu_finding_key key = {FINDING_RACE,
                            SEVERITY_ERROR,
                            "A launch returns before its kernel has finished. Call "
                            "cudaDeviceSynchronize before the host uses the results.",
                            {vgpu_call_place()}};
    vgpu_kernel_access store = {0};
    bool found = host_clock && vgpu_find_unawaited_access(vgpu_the_checks, region, offset, 1, false,
                                                          host_clock, &store);
    key.places[1] = store.place;
    if (found && !store.strong)
        vgpu_add_finding(vgpu_the_checks, &key, 1,
                         "Host code uses byte %" PRIu64 " of %s without having waited for the "
                         "kernel that writes it at line %d.",
                         offset, vgpu_region_phrase(region).text, key.places[1].line);
}

// Returning repeats the access, which now succeeds or reaches the earlier handler.
static void handle_fault(int number, siginfo_t *details, void *context) {
    (void)context;
    CALL();
    const vgpu_region *region = vgpu_live_region_of(details->si_addr);
    if (region && region->kind == REGION_MANAGED)
        check_host_access(region, (uintptr_t)details->si_addr - region->address);
    vgpu_forget_guards();
    if (details->si_code <= 0)
        raise(number);
}

void vgpu_raise_guards(const vgpu_clock *host) {
    if (region_count == 0 || raises == MOST_RAISES)
        return;
    raises++;
    host_clock = host;
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier);
    protect(PROT_NONE);
}

void vgpu_lower_guards(void) {
    if (!host_clock)
        return;
    host_clock = NULL;
    protect(PROT_READ | PROT_WRITE);
    sigaction(SIGSEGV, &earlier, NULL);
}

void vgpu_forget_guards(void) {
    vgpu_lower_guards();
    region_count = 0;
}
