#include "runtime/report/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "exec/launch.h"
#include "runtime/core/allocations.h"
#include "runtime/core/handles.h"
#include "runtime/core/in_flight.h"
#include "runtime/report/print.h"
#include "runtime/report/report.h"
#include "runtime/report/signals.h"

enum { EXIT_UNSUPPORTED = 2 };

_Thread_local bool vgpu_interpreting;

static const char *report_path;
static pid_t first_process;

void vgpu_save_report(void) {
    // A forked child has only a stale copy of what is known.
    if (!report_path || getpid() != first_process)
        return;
    sigset_t stops = vgpu_stop_signals(), before;
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    if (!vgpu_write_report(report_path))
        fprintf(stderr, "wb: cannot write %s: %s\n", report_path, strerror(errno));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void announce(void *context, const vgpu_finding *finding) {
    (void)context;
    vgpu_print_finding(finding);
    vgpu_save_report();
}

static _Noreturn void stop(int status) {
    vgpu_save_report();
    vgpu_flush_device_output(vgpu_the_gpu);
    fflush(stdout);
    vgpu_print_summary();
    _exit(status);
}

void vgpu_stop_unsupported(const char *feature) {
    CALL();
    // Explaining may itself fail, and come back here.
    if (vgpu_report.unsupported)
        _exit(EXIT_UNSUPPORTED);
    vgpu_report.unsupported = feature;
    vgpu_save_report();
    vgpu_print_unsupported(vgpu_call_place(), feature);
    stop(EXIT_UNSUPPORTED);
}

void vgpu_stop_endless(void) {
    char message[400];
    vgpu_running(&vgpu_report.endless_kernel, &vgpu_report.endless_at);
    snprintf(message, sizeof message, "`%s` does not finish: its threads are stuck here.",
             vgpu_report.endless_kernel);
    vgpu_print_ending(vgpu_report.endless_at, message,
                      "Check that every loop's condition becomes false, and that what a thread "
                      "waits for can happen. If the kernel is only slow, set WB_VGPU_PATIENCE to "
                      "the seconds that one block may take.");
    stop(EXIT_FAILURE);
}

static void report_lost_output(void) {
    vgpu_finding_key key = {FINDING_API,
                            SEVERITY_WARNING,
                            "What kernels print appears only when the host waits for them. Call "
                            "cudaDeviceSynchronize after the launch.",
                            {vgpu_report.latest_launch}};
    if (vgpu_has_device_output(vgpu_the_gpu))
        vgpu_add_finding(vgpu_the_checks, &key, 1,
                         "The program ended without waiting, so a kernel's printf is lost.");
}

// A program that gives up, or whose device has died, cannot be expected to clean up.
static void finish(int status, void *unused) {
    (void)unused;
    CALL();
    if (getpid() != first_process)
        return;
    if (status == 0 && !vgpu_has_faulted()) {
        report_lost_output();
        vgpu_report_unawaited_copies();
        vgpu_report_leaked_memory();
        vgpu_report_leaked_handles();
    }
    vgpu_save_report();
    vgpu_print_summary();
}

static void read_patience(const char *text) {
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0)) {
        fprintf(stderr, "wb: WB_VGPU_PATIENCE must be a number of seconds, not \"%s\"\n", text);
        _exit(EXIT_UNSUPPORTED);
    }
    vgpu_patience_seconds = seconds;
}

// Before the program's own constructors, so that `finish` runs after its destructors.
__attribute__((constructor(101))) static void start(void) {
    first_process = getpid();
    report_path = getenv("WB_VGPU_REPORT");
    const char *patience = getenv("WB_VGPU_PATIENCE");
    if (patience)
        read_patience(patience);
    vgpu_make_the_gpu();
    vgpu_on_finding(vgpu_the_checks, announce, NULL);
    vgpu_catch_signals();
    on_exit(finish, NULL);
}
