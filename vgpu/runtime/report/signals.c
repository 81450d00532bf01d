// The handlers allocate and print, which is not signal-safe. The process is ending anyway: the
// report is saved before the riskier steps, and an alarm ends a handler that has deadlocked.
#include "runtime/report/signals.h"

#include <stdio.h>
#include <unistd.h>

#include "exec/launch.h"
#include "runtime/core/call.h"
#include "runtime/report/host_place.h"
#include "runtime/report/print.h"
#include "runtime/report/process.h"
#include "runtime/report/report.h"

enum { HANDLER_SECONDS = 5, NULL_PAGES = 1 << 16, STACK_REACH = 1 << 30 };

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static const int stop_signals[] = {SIGTERM, SIGXCPU, SIGINT};

static struct sigaction earlier[NSIG];
static uintptr_t stack_top;

typedef struct {
    const char *message, *cause;
} explanation;

static explanation explain_bad_address(uintptr_t address) {
    if (address < NULL_PAGES)
        return (explanation){"The host used a null or wild pointer.",
                             "Check that the pointer was given memory before this line."};
    if (stack_top - address < STACK_REACH)
        return (explanation){"The host ran out of stack.",
                             "Get large arrays from malloc instead of declaring them in a "
                             "function, and check that any recursion ends."};
    return (explanation){"The host used memory that is not its own.",
                         "Check the index and the size of each host array used here, and that "
                         "none has been freed."};
}

static explanation explain(int number, uintptr_t address) {
    if (number == SIGFPE)
        return (explanation){"The host divided an integer by zero.", "Check the divisor."};
    if (number == SIGILL)
        return (explanation){"The host reached an illegal instruction.",
                             "Check that each function that promises a value returns one."};
    if (number == SIGABRT)
        return (explanation){"The program aborted.",
                             "The usual causes are a failed assert, an uncaught exception, memory "
                             "freed twice, and an earlier write past the end of a host array."};
    return explain_bad_address(address);
}

static void report_host_access(const vgpu_region *region, vgpu_place place) {
    vgpu_finding_key key = {FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, NULL, {place}};
    const char *what;
    if (region->kind != REGION_MANAGED && region->kind != REGION_PINNED) {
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
    vgpu_add_finding(vgpu_the_checks, &key, 1, "Host code used %s %s.", what,
                     vgpu_region_phrase(region).text);
}

static void report_crash(int number, uintptr_t address) {
    if (vgpu_interpreting)
        vgpu_stop_unsupported("a kernel that crashes its interpreter");
    const vgpu_region *region = number == SIGSEGV ? vgpu_region_near(vgpu_the_gpu, address) : NULL;
    explanation crash = explain(number, address);
    vgpu_report.crash = region ? "The host used CUDA memory that it cannot reach." : crash.message;
    vgpu_save_report();
    vgpu_report.crashed_at = vgpu_host_place();
    if (region) {
        report_host_access(region, vgpu_report.crashed_at);
    } else {
        vgpu_save_report();
        vgpu_print_ending(vgpu_report.crashed_at, crash.message, crash.cause);
    }
}

static void report_stop_on_host(void) {
    vgpu_report.interruption = "The host was still running here.";
    vgpu_save_report();
    vgpu_report.interrupted_at = vgpu_host_place();
    vgpu_save_report();
    if (vgpu_report.interrupted_at.file)
        vgpu_print_ending(vgpu_report.interrupted_at, vgpu_report.interruption, NULL);
}

static void report_stop(void) {
    const char *kernel;
    char message[400];
    if (!vgpu_running(&kernel, &vgpu_report.endless_at)) {
        report_stop_on_host();
        return;
    }
    vgpu_report.endless_kernel = kernel;
    vgpu_save_report();
    snprintf(message, sizeof message, "`%s` was still running here.", kernel);
    vgpu_print_ending(vgpu_report.endless_at, message, NULL);
}

static void handle(int number, siginfo_t *details, void *context) {
    (void)context;
    sigaction(number, &earlier[number], NULL);
    alarm(HANDLER_SECONDS);
    sigset_t stops = vgpu_stop_signals();
    if (sigismember(&stops, number))
        report_stop();
    else
        report_crash(number, (uintptr_t)details->si_addr);
    vgpu_print_summary();
    alarm(0);
    raise(number);
}

sigset_t vgpu_stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaddset(&signals, stop_signals[i]);
    return signals;
}

static void catch_signal(int number) {
    struct sigaction action = {.sa_sigaction = handle,
                               .sa_mask = vgpu_stop_signals(),
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(number, NULL, &earlier[number]);
    if (earlier[number].sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void vgpu_catch_signals(void) {
    // The handler needs a stack of its own when the program's has overflowed.
    static char stack[1 << 20];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    stack_top = (uintptr_t)__builtin_frame_address(0);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        catch_signal(crash_signals[i]);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        catch_signal(stop_signals[i]);
}
