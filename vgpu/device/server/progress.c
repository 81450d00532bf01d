#include <inttypes.h>
#include <stdio.h>

#include "base/seconds.h"
#include "device/server/server.h"

#define ERASE_LINE "\r\033[K"
#define STOP_WRAPPING "\033[?7l"
#define WRAP "\033[?7h"

static const double QUIET_SECONDS = 3, SECONDS_BETWEEN_UPDATES = 0.5;

void vgpu_show_progress(vgpu_progress_line *line, const vgpu_launch *launch, double seconds) {
    if (seconds < QUIET_SECONDS) {
        vgpu_clear_progress(line);
        return;
    }
    double now = vgpu_seconds(CLOCK_MONOTONIC_COARSE);
    if (now - line->shown_at < SECONDS_BETWEEN_UPDATES)
        return;
    line->shown_at = now;
    vgpu_progress progress = vgpu_launch_progress(launch);
    char place[32] = "";
    if (progress.place.file)
        snprintf(place, sizeof place, ", at line %d", progress.place.line);
    fprintf(stderr,
            ERASE_LINE STOP_WRAPPING "wb: `%s` has run for %.0f s: %" PRIu64 " of %" PRIu64
                                     " blocks done%s" WRAP,
            progress.kernel, seconds, progress.blocks_done, progress.blocks, place);
}

void vgpu_clear_progress(vgpu_progress_line *line) {
    if (line->shown_at != 0)
        fputs(ERASE_LINE, stderr);
    line->shown_at = 0;
}
