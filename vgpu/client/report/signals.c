// The handlers allocate and print, which is not signal-safe. The process is ending anyway: the
// device is told before the riskier steps, and an alarm ends a handler that has deadlocked.
#include "client/report/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "client/core/connection.h"
#include "client/core/guards.h"
#include "client/report/host_place.h"
#include "client/report/print.h"
#include "client/report/process.h"

enum { HANDLER_SECONDS = 5, NULL_PAGES = 1 << 16, STACK_REACH = 1 << 30 };

// For kernels that were still queued when the host was interrupted.
enum { MILLISECONDS_TO_FINISH = 100 };

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static const int stop_signals[] = {SIGTERM, SIGXCPU, SIGINT};

static struct sigaction earlier[NSIG];
static struct sigaction later[NSIG]; // what the program set after us, if `passed_on`
static bool passed_on[NSIG];
static atomic_int deferred_signal;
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

static vgpu_command ending_command(vgpu_ending_kind kind, const char *message) {
    return (vgpu_command){
        .kind = COMMAND_ENDING, .payload_size = strlen(message), .ending.kind = kind};
}

// The device may know the address, and then explains the crash with a finding.
static void report_crash(int number, uintptr_t address) {
    const explanation crash = explain(number, address);
    vgpu_command command = ending_command(ENDING_CRASH, crash.message);
    vgpu_exchange(&command, crash.message);
    const vgpu_place place = vgpu_host_place();
    command.at = vgpu_number_place(place);
    command.ending.address = number == SIGSEGV ? address : 0;
    if (!vgpu_exchange(&command, crash.message).values[0])
        vgpu_print_ending(place, crash.message, crash.cause);
}

// If a kernel was running, the device says where, and the host's line does not matter.
static void report_stop(void) {
    static const char MESSAGE[] = "The host was still running here.";
    vgpu_command command = ending_command(ENDING_INTERRUPTED, MESSAGE);
    vgpu_collect(0);
    vgpu_post(&command, MESSAGE);
    vgpu_await_device(MILLISECONDS_TO_FINISH);
    vgpu_link.area->interrupt = true;
    vgpu_collect(0);
    if (vgpu_link.latest.values[0])
        return;
    const vgpu_place place = vgpu_host_place();
    command.at = vgpu_number_place(place);
    vgpu_exchange(&command, MESSAGE);
    if (place.file)
        vgpu_print_ending(place, MESSAGE, NULL);
}

static bool is_stop_signal(int number) {
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (stop_signals[i] == number)
            return true;
    return false;
}

// The caller holds the lock. A child of fork that has no device of its own says nothing.
static void end_by_signal(int number, uintptr_t address) {
    sigaction(number, &earlier[number], NULL);
    alarm(HANDLER_SECONDS);
    if (vgpu_link.connected || !(vgpu_link.inherited_by_fork || vgpu_link.closed)) {
        vgpu_begin_to_end();
        if (is_stop_signal(number))
            report_stop();
        else
            report_crash(number, address);
        vgpu_close_device(false);
    }
    alarm(0);
    raise(number);
}

void vgpu_take_deferred_signal(void) {
    int number = deferred_signal ? atomic_exchange(&deferred_signal, 0) : 0;
    if (number == 0)
        return;
    end_by_signal(number, 0);
    // This thread may have it blocked.
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

static void handle_stop(int number) {
    if (vgpu_try_to_enter("A signal")) {
        end_by_signal(number, 0);
        return;
    }
    deferred_signal = number;
    alarm(HANDLER_SECONDS);
    if (vgpu_link.connected)
        vgpu_link.area->interrupt = true;
}

static void handle(int number, siginfo_t *details, void *context);

// The program's handler runs with itself installed. Many, such as libwb's, then put back the one
// that they found, which is ours, and let the fault happen again: that one is a crash.
static void pass_on(int number, siginfo_t *details, void *context) {
    const struct sigaction own = later[number];
    struct sigaction ours, left;
    sigaction(number, &own, &ours);
    if (own.sa_handler == SIG_DFL || own.sa_handler == SIG_IGN) {
        raise(number);
        return;
    }
    passed_on[number] = false;
    if (own.sa_flags & SA_SIGINFO)
        own.sa_sigaction(number, details, context);
    else
        own.sa_handler(number);
    sigaction(number, NULL, &left);
    if (left.sa_handler == own.sa_handler && !(own.sa_flags & SA_RESETHAND)) {
        passed_on[number] = true;
        sigaction(number, &ours, NULL);
    }
}

static void handle(int number, siginfo_t *details, void *context) {
    const int error = errno;
    if (is_stop_signal(number)) {
        handle_stop(number);
    } else if ((number == SIGSEGV && vgpu_take_guard_fault(details, context)) ||
               (number == SIGTRAP && vgpu_take_step(context))) {
        // The program goes on.
    } else if (passed_on[number]) {
        pass_on(number, details, context);
    } else {
        vgpu_enter("A signal", NULL);
        end_by_signal(number, (uintptr_t)details->si_addr);
    }
    errno = error;
}

static struct sigaction our_action(void) {
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaddset(&action.sa_mask, stop_signals[i]);
    return action;
}

// A program that loads this library late, such as Python, keeps the handlers that it has.
static void catch_signal(int number) {
    const struct sigaction action = our_action();
    sigaction(number, NULL, &earlier[number]);
    if (earlier[number].sa_handler == SIG_DFL)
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

static void retake(int number) {
    struct sigaction action = our_action(), found;
    sigaction(number, &action, &found);
    if (found.sa_sigaction != handle) {
        later[number] = found;
        passed_on[number] = true;
    }
}

void vgpu_retake_guard_signals(void) {
    retake(SIGSEGV);
    retake(SIGTRAP);
}

sigset_t vgpu_asynchronous_signals(void) {
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTRAP);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigdelset(&signals, crash_signals[i]);
    return signals;
}

bool vgpu_program_handles_signals(void) {
    const sigset_t asynchronous = vgpu_asynchronous_signals();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction found;
        if (sigismember(&asynchronous, number) == 1 && sigaction(number, NULL, &found) == 0 &&
            found.sa_handler != SIG_DFL && found.sa_handler != SIG_IGN &&
            found.sa_sigaction != handle)
            return true;
    }
    return false;
}
