#include "device/endings.h"

#include "check/phrases.h"
#include "device/client.h"
#include "device/commands.h"
#include "device/launches.h"

static vgpu_ending ending_here(vgpu_device *device, const char *text) {
    return (vgpu_ending){vgpu_arena_text(&device->arena, text, strlen(text)), device->call.place};
}

static void stop(vgpu_device *device, vgpu_stop_reason reason, const char *message,
                 const char *cause, vgpu_place place) {
    device->stopped = true;
    vgpu_flush_device_output(device->gpu);
    vgpu_notice notice = {NOTICE_STOPPED, .remark.reason = reason};
    vgpu_send_remark(device, notice, NULL, message, cause, (vgpu_place[2]){place});
}

cudaError_t vgpu_stop_unsupported(vgpu_device *device, const char *feature) {
    if (!device->stopped) {
        device->facts.unsupported = ending_here(device, feature);
        stop(device, STOPPED_UNSUPPORTED, feature, NULL, device->call.place);
    }
    return cudaErrorNotSupported;
}

void vgpu_stop_deadlocked(vgpu_device *device, const vgpu_launch *launch) {
    vgpu_progress progress = vgpu_launch_progress(launch);
    device->facts.endless = (vgpu_ending){progress.kernel, progress.place};
    device->facts.deadlocked = true;
    stop(device, STOPPED_DEADLOCK,
         vgpu_phrase_of("`%s` never ends: its threads wait here, and nothing is left that could "
                        "release them.",
                        progress.kernel)
             .text,
         "Check that what the threads wait for can happen: that every thread reaches the barrier, "
         "that a lock is given back, or that a flag is set before the host waits for the kernel.",
         progress.place);
}

void vgpu_stop_interrupted(vgpu_device *device, const vgpu_launch *launch) {
    vgpu_progress progress = vgpu_launch_progress(launch);
    device->facts.endless = (vgpu_ending){progress.kernel, progress.place};
    stop(device, STOPPED_INTERRUPTED,
         vgpu_phrase_of("`%s` was still running here.", progress.kernel).text, NULL,
         progress.place);
}

static void report_unreachable(vgpu_device *device, const vgpu_region *region) {
    vgpu_finding_key key = {
        .kind = FINDING_OUT_OF_BOUNDS, .severity = SEVERITY_ERROR, .places = {device->call.place}};
    const char *what;
    if (!vgpu_is_host_visible(region->kind)) {
        what = "device memory:";
        key.cause = "Only kernels can read and write device memory. Copy it to a host array with "
                    "cudaMemcpy and use that; release it with cudaFree, not free.";
    } else if (!region->bytes) {
        what = "memory that had been freed:";
        key.cause = "Free memory only after its last use.";
    } else {
        what = "memory outside";
        key.cause = "Check the index against the size of the allocation.";
    }
    vgpu_add_host_finding(device, &key, "Host code used %s %s.", what,
                          vgpu_region_phrase(region).text);
}

// A client says so twice: at once, and again with the line, which is risky for it to look up.
static void note_crash(vgpu_device *device, const char *message, uint64_t address) {
    const vgpu_region *region = address ? vgpu_region_near(device->gpu, address) : NULL;
    device->facts.crash =
        ending_here(device, region ? "The host used CUDA memory that it cannot reach." : message);
    if (region)
        report_unreachable(device, region);
    device->reply.values[0] = region != NULL;
}

// Work that was queued before the end runs first, as it would have on a card.
cudaError_t vgpu_do_ending(vgpu_device *device, const vgpu_command *command, const void *payload) {
    WELL_FORMED(command->ending.kind <= ENDING_DEADLOCK && !device->closed);
    vgpu_run_work(device, RUN_ALL);
    const vgpu_launch *unfinished = device->stopped ? NULL : vgpu_first_open_launch(device);
    char *message = vgpu_clean_text(payload, command->payload_size);
    switch (command->ending.kind) {
    case ENDING_UNSUPPORTED:
        vgpu_stop_unsupported(device, message);
        break;
    case ENDING_CRASH:
        note_crash(device, message, command->ending.address);
        break;
    case ENDING_INTERRUPTED:
        if (unfinished)
            vgpu_stop_interrupted(device, unfinished);
        if (!device->facts.endless.text)
            device->facts.interruption = ending_here(device, message);
        device->reply.values[0] = device->facts.endless.text != NULL;
        break;
    default:
        if (unfinished && device->queue.standstill == WORK_STUCK)
            vgpu_stop_deadlocked(device, unfinished);
    }
    free(message);
    return cudaSuccess;
}

static void report_lost_output(vgpu_device *device) {
    vgpu_finding_key key = {
        .kind = FINDING_API,
        .severity = SEVERITY_WARNING,
        .cause = "What kernels print appears only when the host waits for them. Call "
                 "cudaDeviceSynchronize after the launch.",
        .places = {device->latest_launch}};
    if (vgpu_has_device_output(device->gpu))
        vgpu_add_host_finding(device, &key,
                              "The program ended without waiting, so a kernel's printf is lost.");
}

void vgpu_finish_device(vgpu_device *device) {
    vgpu_run_work(device, RUN_ALL);
    // A limit can end a program while its kernel polls, and so is between two turns.
    const vgpu_launch *unfinished = device->stopped ? NULL : vgpu_first_open_launch(device);
    if (unfinished && !device->port.carry_on(device->port.context, unfinished, 0))
        vgpu_stop_interrupted(device, unfinished);
    vgpu_abandon_work(device);
    device->stopped = device->closed = true;
}

// A program that gives up, or whose device has died, cannot be expected to clean up.
cudaError_t vgpu_do_close(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    WELL_FORMED(!device->closed);
    vgpu_run_work(device, RUN_ALL);
    if (command->number && !device->fault && !device->stopped) {
        report_lost_output(device);
        vgpu_report_leaked_memory(device);
        vgpu_report_leaked_handles(device);
    }
    vgpu_abandon_work(device);
    vgpu_drop_claims(device);
    device->stopped = device->closed = true;
    for (const vgpu_finding *each = vgpu_first_finding(device->checks); each; each = each->next)
        vgpu_send_finding(device, NOTICE_TOTAL, each);
    return cudaSuccess;
}
