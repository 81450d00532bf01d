#include "client/report/process.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "client/core/attendant.h"
#include "client/core/connection.h"
#include "client/core/device_process.h"
#include "client/core/host_arrays.h"
#include "client/core/registered.h"
#include "client/report/print.h"
#include "client/report/signals.h"

static int stop_status; // 0 until the device has stopped
static bool is_ending;

void vgpu_note_stop(vgpu_stop_reason reason) {
    stop_status = reason == STOPPED_UNSUPPORTED ? VGPU_EXIT_UNSUPPORTED : EXIT_FAILURE;
}

void vgpu_begin_to_end(void) {
    is_ending = true;
}

void vgpu_close_device(bool succeeded) {
    vgpu_begin_to_end();
    vgpu_exchange(&(vgpu_command){.kind = COMMAND_CLOSE, .number = succeeded}, NULL);
    // `wb exec` prints one summary for all its programs.
    if (!vgpu_reports_are_gathered())
        vgpu_print_summary();
    vgpu_disconnect();
}

static _Noreturn void exit_with(int status) {
    fflush(stdout);
    _exit(status);
}

void vgpu_end_if_stopped(void) {
    if (stop_status == 0 || is_ending)
        return;
    fflush(stdout);
    vgpu_close_device(false);
    exit_with(stop_status);
}

void vgpu_stop_unsupported(const char *feature) {
    CALL();
    vgpu_command command = vgpu_new_command(COMMAND_ENDING);
    command.ending.kind = ENDING_UNSUPPORTED;
    command.payload_size = strlen(feature);
    vgpu_exchange(&command, feature);
    exit_with(VGPU_EXIT_UNSUPPORTED);
}

void vgpu_stop_for_rebuild(const char *feature) {
    char advice[PATH_MAX + 200];
    snprintf(advice, sizeof advice,
             "%s. Build it afresh inside `wb exec`, as with `wb exec -- make -B`", feature);
    vgpu_note_that_a_rebuild_helps();
    vgpu_stop_unsupported(advice);
}

void vgpu_stop_without_device(const char *reason) {
    fprintf(stderr, "wb: The virtual GPU failed: %s.\n", reason);
    exit_with(VGPU_EXIT_UNSUPPORTED);
}

void vgpu_stop_deadlocked(void) {
    vgpu_exchange(&(vgpu_command){.kind = COMMAND_ENDING, .ending.kind = ENDING_DEADLOCK}, NULL);
}

static void finish(int status, void *unused) {
    (void)unused;
    CALL_NAMED("exit");
    if (!vgpu_link.connected && !vgpu_owes_report())
        return;
    vgpu_close_device(status == 0);
    if (stop_status != 0)
        exit_with(stop_status);
}

static void before_fork(void) {
    vgpu_enter("fork", NULL);
    vgpu_note_fork();
    vgpu_set_registered_shared(false);
    vgpu_lock_host_arrays();
}

static void after_fork_in_parent(void) {
    vgpu_unlock_host_arrays();
    vgpu_set_registered_shared(true);
    vgpu_leave(NULL);
}

static void after_fork_in_child(void) {
    vgpu_unlock_host_arrays();
    vgpu_forget_attendant();
    vgpu_drop_inherited_connection();
    vgpu_leave(NULL);
}

// A library starts before the program, so `finish` runs after all of the program's destructors.
__attribute__((constructor)) static void start(void) {
    CALL();
    vgpu_prepare_device_process();
    vgpu_catch_signals();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    on_exit(finish, NULL);
}
