// The device process. Its program holds the other end of descriptor 3 (protocol/channel.h).
//
//   device [OPTION...]         started by wb, beside the program; prints the report at the end
//   device --own [REPORT]      started by the program itself; keeps the report in that file
//
// This thread hands out devices, and sees to it that the process ends soon after its program.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/cores.h"
#include "device/server/server.h"
#include "protocol/channel.h"

enum { EXIT_CANNOT_SERVE = 2 };

// How long the sessions get at each step of the way out.
enum { MILLISECONDS_TO_FINISH = 200, MILLISECONDS_TO_STOP = 500, NO_LIMIT = -1 };

typedef struct {
    vgpu_server shared;
    int shared_file;
    int signals; // a signalfd
    bool signalled, program_started;
    vgpu_session *sessions[VGPU_FILE_PARTS];
    uint32_t session_count;
    uint64_t finished_count;
} process;

static _Noreturn void give_up(const char *what) {
    fprintf(stderr, "wb: the virtual GPU cannot %s: %s\n", what, strerror(errno));
    _exit(EXIT_CANNOT_SERVE);
}

// A process that asks for one too many gets a socket that is already closed.
static void hand_out_device(process *server) {
    vgpu_shared_file file = {server->shared_file, (uint8_t)server->session_count};
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        give_up("make a connection");
    bool sent = vgpu_send_connection(VGPU_LISTENING_DESCRIPTOR, sockets[1], file);
    close(sockets[1]);
    if (!sent || server->session_count == VGPU_FILE_PARTS) {
        close(sockets[0]);
        return;
    }
    vgpu_session *session = vgpu_start_session(&server->shared, sockets[0], file);
    if (!session)
        give_up("start a thread");
    server->sessions[server->session_count++] = session;
}

// Returns when the program has closed its end, or a limit has stopped it.
static void listen_to_program(process *server) {
    struct pollfd watched[] = {{.fd = VGPU_LISTENING_DESCRIPTOR, .events = POLLIN},
                               {.fd = server->signals, .events = POLLIN}};
    for (;;) {
        if (poll(watched, COUNT_OF(watched), NO_LIMIT) < 0)
            continue;
        if (watched[1].revents) {
            server->signalled = true;
            return;
        }
        char request;
        if (read(VGPU_LISTENING_DESCRIPTOR, &request, 1) != 1)
            return;
        server->program_started = true;
        if (request == VGPU_REQUEST_DEVICE)
            hand_out_device(server);
    }
}

// False if the time ran out first, or a signal came.
static bool wait_for_sessions(process *server, int milliseconds) {
    struct pollfd watched[] = {{.fd = server->shared.finished_event, .events = POLLIN},
                               {.fd = server->signals, .events = POLLIN}};
    while (server->finished_count < server->session_count) {
        eventfd_t finished;
        if (poll(watched, server->signalled ? 1 : 2, milliseconds) <= 0 || !watched[0].revents ||
            eventfd_read(watched[0].fd, &finished) != 0)
            return false;
        server->finished_count += finished;
    }
    return true;
}

// Under wb, work that the program left queued runs until wb's own limit, so that no early exit can
// hide a finding. On its own, the device has no such limit, and must not linger.
static void end_sessions(process *server, bool is_own) {
    if (!is_own && !server->signalled && wait_for_sessions(server, NO_LIMIT))
        return;
    server->signalled = true;
    if (wait_for_sessions(server, MILLISECONDS_TO_FINISH))
        return;
    server->shared.stopping = true;
    if (wait_for_sessions(server, MILLISECONDS_TO_STOP))
        return;
    for (uint32_t i = 0; i < server->session_count; i++)
        vgpu_hang_up(server->sessions[i]);
    if (is_own && !wait_for_sessions(server, MILLISECONDS_TO_STOP))
        _exit(EXIT_FAILURE);
}

// Ctrl-C reaches the program too, which then tells the device where it was.
static int take_signals(void) {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGXCPU);
    sigprocmask(SIG_SETMASK, &stops, NULL);
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &stops, SFD_CLOEXEC);
}

// A program that waits for all its children must not find the device among them.
static void leave_parent(void) {
    // A pipe of the program's would otherwise stay open here. Before Linux 5.9, it does.
    syscall(SYS_close_range, VGPU_LISTENING_DESCRIPTOR + 1, ~0U, 0);
    pid_t child = fork();
    if (child < 0)
        give_up("start");
    if (child > 0)
        _exit(EXIT_SUCCESS);
}

static bool print_report(const cJSON *report) {
    char *text = vgpu_needed(cJSON_PrintUnformatted(report));
    bool printed = puts(text) >= 0 && fflush(stdout) == 0;
    cJSON_free(text);
    return printed;
}

int main(int argc, char **argv) {
    const bool is_own = argc > 1 && strcmp(argv[1], "--own") == 0;
    vgpu_options options = {0};
    if (fcntl(VGPU_LISTENING_DESCRIPTOR, F_GETFD) < 0 ||
        (!is_own && !vgpu_parse_options(argc, argv, &options))) {
        fputs("This is wb's virtual GPU. wb and CUDA programs start it by themselves.\n", stderr);
        return EXIT_CANNOT_SERVE;
    }
    if (!options.threads)
        options.threads = vgpu_wanted_threads();
    if (is_own) {
        leave_parent();
    } else {
        // The program may have the same user, and could then read and write this process's memory.
        prctl(PR_SET_DUMPABLE, 0);
    }
    // More threads would make sums, and so results, depend on the machine.
    setenv("OPENBLAS_NUM_THREADS", "1", true);

    process server = {.shared = {.report_path = is_own && argc > 2 ? argv[2] : NULL,
                                 .options = options,
                                 .shows_progress = isatty(STDERR_FILENO),
                                 .finished_event = eventfd(0, EFD_CLOEXEC)},
                      .shared_file = is_own ? memfd_create("wb-device", MFD_ALLOW_SEALING)
                                            : VGPU_FILE_DESCRIPTOR,
                      .signals = take_signals()};
    if (server.signals < 0 || server.shared.finished_event < 0 ||
        !vgpu_prepare_shared_file(server.shared_file))
        give_up("start");
    listen_to_program(&server);
    end_sessions(&server, is_own);

    cJSON *report = vgpu_empty_report();
    for (uint32_t i = 0; i < server.session_count; i++)
        vgpu_merge_reports(report, vgpu_join_session(server.sessions[i]));
    bool done = is_own || !server.program_started || print_report(report);
    cJSON_Delete(report);
    return done ? EXIT_SUCCESS : EXIT_CANNOT_SERVE;
}
