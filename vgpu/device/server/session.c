#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clone.h"
#include "device/server/server.h"
#include "protocol/channel.h"
#include "protocol/status.h"

struct vgpu_session {
    vgpu_server *server;
    pthread_t thread;
    vgpu_device *device;
    vgpu_channel channel;
    vgpu_progress_line progress;
    size_t findings_saved;
    bool closed; // the report is final
    cJSON *report;
};

static void send_notice(void *context, const vgpu_notice *notice, const void *payload) {
    vgpu_session *session = context;
    // A kernel that polls runs in many turns, and its line stays up between them.
    if (notice->kind != NOTICE_REPLY || notice->reply.status != VGPU_PENDING)
        vgpu_clear_progress(&session->progress);
    vgpu_channel_write(&session->channel, notice, sizeof *notice);
    vgpu_channel_write(&session->channel, payload, notice->payload_size);
    // A long kernel's finding is shown while it still runs.
    if (notice->kind == NOTICE_FINDING)
        vgpu_channel_flush(&session->channel);
}

static bool carry_on(void *context, const vgpu_launch *launch, double seconds) {
    vgpu_session *session = context;
    if (session->server->shows_progress)
        vgpu_show_progress(&session->progress, launch, seconds);
    return !session->server->stopping;
}

static void save_report(vgpu_session *session) {
    cJSON *report = vgpu_device_report(session->device);
    vgpu_save_report(session->server->report_path, report);
    cJSON_Delete(report);
    session->findings_saved = vgpu_count_findings(session->device);
}

// This comes before the reply leaves, so the file is whole by the time that the program exits. The
// early saves are for a program that is killed, and grow rarer so that their cost stays linear.
static void keep_report_current(vgpu_session *session, const vgpu_command *command) {
    if (!session->server->report_path || session->closed)
        return;
    session->closed = command->kind == COMMAND_CLOSE;
    size_t findings = vgpu_count_findings(session->device);
    if (session->closed || findings > session->findings_saved + session->findings_saved / 4)
        save_report(session);
}

// The command is read into the device's own memory before any of it is looked at.
static bool serve_command(vgpu_session *session) {
    vgpu_command command;
    if (!vgpu_channel_read(&session->channel, &command, sizeof command) ||
        command.payload_size > VGPU_LARGEST_PAYLOAD)
        return false;
    void *payload = vgpu_needed(malloc(command.payload_size + 1));
    bool whole = vgpu_channel_read(&session->channel, payload, command.payload_size);
    if (whole) {
        vgpu_execute(session->device, &command, payload);
        keep_report_current(session, &command);
    }
    free(payload);
    // The client fills the next staging buffer as soon as it hears that one is free.
    if (command.kind == COMMAND_STAGED_BYTES)
        vgpu_channel_flush(&session->channel);
    return whole;
}

static void *serve(void *context) {
    vgpu_session *session = context;
    while (serve_command(session))
        continue;
    vgpu_channel_flush(&session->channel);
    vgpu_hang_up(session);
    vgpu_finish_device(session->device);
    vgpu_clear_progress(&session->progress);
    if (session->server->report_path && !session->closed)
        save_report(session);
    session->report = vgpu_device_report(session->device);
    vgpu_destroy_device(session->device);
    eventfd_write(session->server->finished_event, 1);
    return NULL;
}

vgpu_session *vgpu_start_session(vgpu_server *server, int socket, vgpu_shared_file file) {
    vgpu_session *session = vgpu_needed(calloc(1, sizeof *session));
    session->server = server;
    session->channel.socket = socket;
    session->device =
        vgpu_create_device(&server->options, file, (vgpu_port){session, send_notice, carry_on});
    if (pthread_create(&session->thread, NULL, serve, session) == 0)
        return session;
    vgpu_destroy_device(session->device);
    close(socket);
    free(session);
    return NULL;
}

void vgpu_hang_up(vgpu_session *session) {
    shutdown(session->channel.socket, SHUT_RDWR);
}

cJSON *vgpu_join_session(vgpu_session *session) {
    pthread_join(session->thread, NULL);
    cJSON *report = session->report;
    close(session->channel.socket);
    free(session);
    return report;
}
