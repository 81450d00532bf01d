// One end of the socket between a client and a device.
#ifndef VGPU_PROTOCOL_CHANNEL_H
#define VGPU_PROTOCOL_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/commands.h"

// A device process listens on this descriptor, which every process of the program shares. Each
// VGPU_REQUEST_DEVICE written to it is answered with a socket to a new device, and a part of the
// shared file. Under wb, the device process is given that file too, so that wb can count its
// memory.
enum { VGPU_LISTENING_DESCRIPTOR = 3, VGPU_FILE_DESCRIPTOR = 4 };

// A program that never says that it has started gets no report: it was not built for this device.
enum { VGPU_REQUEST_DEVICE = 'd', VGPU_STARTED = 's' };

enum { VGPU_CHANNEL_BYTES = 16 * 1024 };

typedef struct {
    int socket;
    bool broken; // the other side has gone
    uint32_t spins_to_skip, spin_backoff;
    size_t read_from, read_end, write_end;
    uint8_t incoming[VGPU_CHANNEL_BYTES], outgoing[VGPU_CHANNEL_BYTES];
} vgpu_channel;

// Writes are gathered until a flush, or until a read has to wait.
void vgpu_channel_write(vgpu_channel *channel, const void *bytes, size_t size);
void vgpu_channel_flush(vgpu_channel *channel);

// False if the other side has gone before all the bytes came.
bool vgpu_channel_read(vgpu_channel *channel, void *bytes, size_t size);

bool vgpu_send_connection(int listening, int socket, vgpu_shared_file file);
bool vgpu_receive_connection(int listening, int *socket, vgpu_shared_file *file);

// Maps these pages of the part, at an address of the system's choice if `at` is NULL; NULL if that
// fails. They are left out of core dumps.
void *vgpu_map_shared(vgpu_shared_file file, vgpu_range pages, void *at, int protection);

#endif
