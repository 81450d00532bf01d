#include "libwb/program/session.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static wb_session session = {.id = "session_id_disabled"};
static pid_t owner; // a forked child has nothing to report
static FILE *report_stream;
static wb_verdict last_verdict;
static bool has_verdict;
static atomic_bool solved, finished;

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction earlier_actions[NSIG];

uint64_t wb_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void wb_exit_without_report(int status) {
    finished = true;
    exit(status);
}

void wb_die(const char *format, ...) {
    fflush(stdout);
    va_list values;
    va_start(values, format);
    fputs("wb: error: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    wb_exit_without_report(2);
}

static bool claim_the_end(void) {
    return getpid() == owner && !atomic_exchange(&finished, true);
}

static void finish(void) {
    session.journal.header->end_time = wb_now();
    fflush(stdout);
    if (!report_stream)
        return;
    wb_print_report(report_stream,
                    wb_journal_contents(session.journal.header, session.journal.capacity),
                    has_verdict ? &last_verdict : NULL, (wb_report_limits){SIZE_MAX, SIZE_MAX});
    fflush(report_stream);
}

static void finish_at_exit(void) {
    if (!claim_the_end())
        return;
    wb_session_lock();
    finish();
    wb_session_unlock();
}

// Many programs corrupt their heap and die in free() after wbSolution. They still get a verdict,
// and then die as they would have: a fault repeats itself, and a sent signal is sent again.
static void finish_at_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    sigaction(number, &earlier_actions[number], NULL);
    if (claim_the_end())
        finish();
    if (info->si_code <= 0)
        raise(number);
}

static void catch_fatal_signals(void) {
    struct sigaction action = {.sa_sigaction = finish_at_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}

// The stream has its buffer now, because malloc may be unusable by the time it is needed.
static void open_report_stream(void) {
    static char buffer[1 << 16];
    report_stream = fdopen(STDOUT_FILENO, "w");
    if (report_stream)
        setvbuf(report_stream, buffer, _IOFBF, sizeof buffer);
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void choose_output(void) {
    const char *format = setting("WB_FORMAT");
    if (!format || strcasecmp(format, "json") == 0)
        open_report_stream();
    else if (strcasecmp(format, "text") == 0)
        session.live = &wb_text_form;
    else if (strcasecmp(format, "jsonl") == 0)
        session.live = &wb_jsonl_form;
    else
        wb_die("WB_FORMAT is \"%s\"; use json, text or jsonl", format);
    catch_fatal_signals();
}

// The grader sends stdout to a file, whose buffer would die with the program.
__attribute__((constructor)) static void keep_printed_lines(void) {
    if (setting("WB_JOURNAL"))
        setlinebuf(stdout);
}

static void start(void) {
    const char *path = setting("WB_JOURNAL");
    if (!wb_journal_create(&session.journal, path, wb_now()))
        wb_die("cannot keep the journal: %s: %s", path ? path : "memory", strerror(errno));
    owner = getpid();
    if (!path)
        choose_output();
    atexit(finish_at_exit);
}

wb_session *wb_session_lock(void) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start);
    pthread_mutex_lock(&mutex);
    return &session;
}

void wb_session_unlock(void) {
    pthread_mutex_unlock(&mutex);
}

void wb_session_solve(const wb_verdict *verdict) {
    wb_session_lock()->journal.header->solution_exists = true;
    solved = true;
    has_verdict = verdict != NULL;
    if (verdict)
        last_verdict = *verdict;
    if (verdict && session.live) {
        session.live->verdict(verdict);
        fflush(stdout);
    }
    wb_session_unlock();
}

bool wb_session_is_solved(void) {
    return solved;
}
