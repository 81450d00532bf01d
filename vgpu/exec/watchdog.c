// Knows which loop a kernel is in, and stops a launch that has finished no block for too long.
#include <time.h>

#include "exec/warp.h"

static struct {
    const char *volatile kernel_name;
    volatile vgpu_place place;
    volatile bool running;
    bool progressed;
    double since;
} watch;

void vgpu_watch_launch(const vgpu_kernel *kernel) {
    watch.running = kernel;
    if (!kernel)
        return;
    watch.kernel_name = kernel->facts.name;
    watch.place = kernel->places[0];
    watch.progressed = true;
}

void vgpu_watch_block_finish(void) {
    watch.progressed = true;
}

void vgpu_watch_stuck(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    vgpu_place place = vgpu_place_of(warp, first_lane(lanes), at);
    if (place.file)
        watch.place = place;
}

void vgpu_watch_lap(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double seconds = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    vgpu_watch_stuck(warp, at, lanes);
    if (watch.progressed)
        watch.since = seconds;
    watch.progressed = false;
    if (seconds - watch.since > vgpu_device_limits.patience_seconds)
        vgpu_stop(warp, VGPU_ENDLESS);
}

bool vgpu_running(const char **kernel_name, vgpu_place *place) {
    *kernel_name = watch.kernel_name;
    *place = watch.place;
    return watch.running;
}
