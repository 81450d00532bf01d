#include "client/core/connection.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/map.h"
#include "base/room.h"
#include "client/core/attendant.h"
#include "client/core/device_process.h"
#include "client/core/guards.h"
#include "client/core/registry.h"
#include "client/core/transfer.h"
#include "client/graphs/capture.h"
#include "client/report/print.h"
#include "client/report/process.h"
#include "client/report/signals.h"
#include "client/report/source.h"
#include "protocol/attributes.h"
#include "protocol/channel.h"

// Away from where the system and sanitizers put things, so that addresses repeat from run to run.
#define USUAL_WINDOW ((void *)0x200000000000)
enum { SMALLEST_WINDOW = 64 << 20 };

vgpu_connection vgpu_link;

static vgpu_channel channel;
static uint32_t unanswered;
static vgpu_map text_numbers; // by address

// Reserves the addresses for pinned and managed memory. Under a limit on address space, it keeps a
// quarter of the most that it could get, and leaves the rest to the program.
static vgpu_range reserve_window(void) {
    for (uint64_t size = VGPU_LARGEST_WINDOW; size >= SMALLEST_WINDOW; size /= 2) {
        char *start =
            mmap(USUAL_WINDOW, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED)
            continue;
        vgpu_range window = {(uintptr_t)start, size == VGPU_LARGEST_WINDOW ? size : size / 4};
        munmap(start + window.size, size - window.size);
        if (vgpu_map_shared(vgpu_link.file, window, start, PROT_NONE))
            return window;
        break;
    }
    return (vgpu_range){0};
}

static int wanted_capability(void) {
    const char *name = getenv(VGPU_ARCHITECTURE_VARIABLE);
    if (!name || !*name)
        return vgpu_newest_registered_architecture();
    const int capability = vgpu_parse_architecture(name);
    if (!capability)
        vgpu_stop_without_device(VGPU_ARCHITECTURE_VARIABLE
                                 " is not an architecture such as sm_80");
    return capability;
}

static uint32_t wanted_gpus(void) {
    const char *text = getenv(VGPU_GPUS_VARIABLE);
    if (!text || !*text)
        return 0;
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > VGPU_MOST_GPUS)
        vgpu_stop_without_device(VGPU_GPUS_VARIABLE " is not a number from 1 to 8");
    return count;
}

static void connect_to_device(void) {
    if (vgpu_link.connected || vgpu_link.closed)
        return;
    channel.socket = vgpu_reach_device_process(&vgpu_link.file);
    vgpu_link.page_size = sysconf(_SC_PAGESIZE);
    vgpu_link.area = vgpu_map_shared(vgpu_link.file, (vgpu_range){0, sizeof *vgpu_link.area}, NULL,
                                     PROT_READ | PROT_WRITE);
    if (!vgpu_link.area)
        vgpu_stop_without_device("its memory cannot be mapped");
    vgpu_link.window = reserve_window();
    vgpu_link.connected = true;

    vgpu_command hello = {.kind = COMMAND_HELLO,
                          .hello = {VGPU_PROTOCOL_VERSION, vgpu_toolkit_major(), vgpu_link.window,
                                    wanted_capability(), wanted_gpus()}};
    const char *sources = vgpu_linked_sources(&hello.payload_size);
    if (vgpu_exchange(&hello, sources).status != cudaSuccess)
        vgpu_stop_without_device("it belongs to another version of wb");
    memcpy(&vgpu_link.profile, vgpu_link.payload, sizeof vgpu_link.profile);
    vgpu_link.gpu_count = (int)vgpu_link.latest.values[0];
}

int vgpu_device_count(void) {
    connect_to_device();
    return vgpu_link.gpu_count;
}

const vgpu_profile *vgpu_card(void) {
    connect_to_device();
    return &vgpu_link.profile;
}

size_t vgpu_card_limit(enum cudaDeviceAttr which) {
    int value = 0;
    vgpu_device_attribute(vgpu_card(), 0, which, &value);
    return value;
}

uint32_t vgpu_number_text(const char *text) {
    if (!text)
        return 0;
    uint32_t *number = vgpu_map_get(&text_numbers, (uintptr_t)text);
    if (!number) {
        vgpu_command command = {.kind = COMMAND_TEXT, .payload_size = strlen(text)};
        number = NEW(uint32_t, vgpu_exchange(&command, text).values[0]);
        vgpu_map_put(&text_numbers, (uintptr_t)text, number);
    }
    return *number;
}

vgpu_host_line vgpu_number_place(vgpu_place place) {
    return (vgpu_host_line){vgpu_number_text(place.file), place.line};
}

vgpu_command vgpu_new_command(vgpu_command_kind kind) {
    static atomic_uint threads_seen;
    static _Thread_local uint32_t thread;
    if (!thread)
        thread = ++threads_seen;
    vgpu_command command;
    memset(&command, 0, sizeof command);
    command.kind = kind;
    command.call = vgpu_number_text(vgpu_call_name());
    command.at = vgpu_number_place(vgpu_call_place());
    command.thread = thread;
    command.ordinal = vgpu_current_device();
    return command;
}

vgpu_command vgpu_stream_command(vgpu_command_kind kind, cudaStream_t stream) {
    vgpu_command command = vgpu_new_command(kind);
    command.stream = (uintptr_t)stream;
    return command;
}

void vgpu_post(const vgpu_command *command, const void *payload) {
    if (vgpu_link.closed)
        return;
    connect_to_device();
    vgpu_collect(VGPU_MOST_POSTED - 1);
    vgpu_channel_write(&channel, command, sizeof *command);
    vgpu_channel_write(&channel, payload, command->payload_size);
    vgpu_channel_flush(&channel);
    vgpu_link.commands_sent++;
    unanswered++;
}

// The payload lasts until the next notice.
static const char *read_notice(vgpu_notice *notice) {
    static char *payload;
    static size_t capacity;
    bool whole = vgpu_channel_read(&channel, notice, sizeof *notice);
    if (whole)
        payload = vgpu_with_room(payload, notice->payload_size, &capacity, 1);
    if (!whole || !vgpu_channel_read(&channel, payload, notice->payload_size))
        vgpu_stop_without_device("it ended unexpectedly");
    return payload;
}

static void take_notice(const vgpu_notice *notice, const char *payload) {
    switch (notice->kind) {
    case NOTICE_REPLY:
        unanswered--;
        vgpu_link.latest = notice->reply;
        vgpu_link.payload = payload;
        vgpu_link.payload_size = notice->payload_size;
        vgpu_attend(notice->reply.attention);
        break;
    case NOTICE_PRINT:
        fwrite(payload, 1, notice->payload_size, notice->to_stderr ? stderr : stdout);
        fflush(stdout);
        break;
    case NOTICE_PROTECT:
        vgpu_protect(notice->protect.pages, (int)notice->protect.protection);
        break;
    case NOTICE_FUNCTION:
        vgpu_start_host_function(notice);
        break;
    case NOTICE_STOPPED:
        vgpu_note_stop(notice->remark.reason);
        vgpu_print_remark(notice, payload);
        break;
    default:
        vgpu_print_remark(notice, payload);
    }
}

void vgpu_collect(uint32_t outstanding) {
    while (unanswered > outstanding) {
        vgpu_notice notice;
        const char *payload = read_notice(&notice);
        take_notice(&notice, payload);
    }
}

bool vgpu_await_device(int milliseconds) {
    return poll(&(struct pollfd){.fd = channel.socket, .events = POLLIN}, 1, milliseconds) > 0;
}

vgpu_reply vgpu_exchange(const vgpu_command *command, const void *payload) {
    vgpu_reply reply;
    if (vgpu_intercept(command, payload, &reply))
        return reply;
    vgpu_post(command, payload);
    vgpu_collect(0);
    vgpu_take_deferred_signal();
    vgpu_end_if_stopped();
    reply = vgpu_link.latest;
    if (reply.copy_is_due && (reply.status == VGPU_PENDING || command->kind == COMMAND_HOST_IDLE))
        vgpu_do_due_copy();
    return reply;
}

vgpu_reply vgpu_ask(const vgpu_command *command, const void *payload) {
    vgpu_reply reply = vgpu_exchange(command, payload);
    while (reply.status == VGPU_PENDING) {
        reply.status = vgpu_let_host_go_on(&reply);
        if (reply.status == cudaSuccess)
            reply = vgpu_exchange(command, payload);
    }
    vgpu_note_status(reply.status);
    return reply;
}

static void close_connection(void) {
    close(channel.socket);
    close(vgpu_link.file.descriptor);
    channel = (vgpu_channel){0};
    unanswered = 0;
    vgpu_map_clear(&text_numbers);
    vgpu_link.connected = false;
    vgpu_link.latest = (vgpu_reply){0};
}

void vgpu_disconnect(void) {
    close_connection();
    vgpu_link.closed = true;
    vgpu_link.latest.status = vgpu_link.latest.fault = cudaErrorCudartUnloading;
    vgpu_await_own_device_process();
}

void vgpu_drop_inherited_connection(void) {
    if (!vgpu_link.connected)
        return;
    close_connection();
    vgpu_disown_device_process();
    mprotect((void *)vgpu_link.window.address, vgpu_link.window.size, PROT_READ | PROT_WRITE);
    vgpu_link.inherited_by_fork = true;
}
