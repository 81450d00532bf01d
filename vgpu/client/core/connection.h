// The conversation with the device. Everything here needs the lock of client/core/call.h.
#ifndef VGPU_CLIENT_CONNECTION_H
#define VGPU_CLIENT_CONNECTION_H

#include "client/core/call.h"
#include "protocol/notices.h"
#include "protocol/profile.h"

typedef struct {
    bool connected;
    bool inherited_by_fork; // the parent was connected
    bool closed;            // the process is ending, and every command fails
    vgpu_profile profile;
    int gpu_count;
    vgpu_shared_file file;
    vgpu_shared_area *area;
    vgpu_range window;
    uint64_t page_size;
    vgpu_reply latest;
    const void *payload; // of the latest reply
    uint32_t payload_size;
    uint64_t commands_sent;
} vgpu_connection;

extern vgpu_connection vgpu_link;

// Connects if need be, as every function below does.
const vgpu_profile *vgpu_card(void);
int vgpu_device_count(void);

// A limit of the card, which is a cudaDeviceAttr.
size_t vgpu_card_limit(enum cudaDeviceAttr which);

// A command with the current call's name and line, and zeros for the rest.
vgpu_command vgpu_new_command(vgpu_command_kind kind);
vgpu_command vgpu_stream_command(vgpu_command_kind kind, cudaStream_t stream);

// The device's number for a string that is never freed; 0 for NULL.
uint32_t vgpu_number_text(const char *text);
vgpu_host_line vgpu_number_place(vgpu_place place);

// Sends the command, and leaves its reply to be read later. The payload is never the program's own
// memory, which could fault halfway through.
void vgpu_post(const vgpu_command *command, const void *payload);

// Reads replies until no more than this many are outstanding.
void vgpu_collect(uint32_t outstanding);

// False if the device says nothing for this long.
bool vgpu_await_device(int milliseconds);

// Sends the command and returns its reply, which may be VGPU_PENDING.
vgpu_reply vgpu_exchange(const vgpu_command *command, const void *payload);

// Sends the command until it is no longer pending. A failure becomes the thread's last error.
vgpu_reply vgpu_ask(const vgpu_command *command, const void *payload);

// Ends the connection for good, and waits for a device process of the program's own to exit.
void vgpu_disconnect(void);

// In the child of a fork, which must leave the parent's device alone.
void vgpu_drop_inherited_connection(void);

#endif
