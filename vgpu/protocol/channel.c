#include "protocol/channel.h"

#include <errno.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/seconds.h"

static const double SPIN_SECONDS = 50e-6;
enum { LONGEST_BACKOFF = 127 };

void vgpu_channel_flush(vgpu_channel *channel) {
    for (size_t sent = 0; sent < channel->write_end && !channel->broken;) {
        ssize_t more = send(channel->socket, channel->outgoing + sent, channel->write_end - sent,
                            MSG_NOSIGNAL);
        if (more >= 0)
            sent += more;
        else
            channel->broken = errno != EINTR;
    }
    channel->write_end = 0;
}

void vgpu_channel_write(vgpu_channel *channel, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if (channel->write_end == VGPU_CHANNEL_BYTES)
            vgpu_channel_flush(channel);
        size_t piece = MIN(size - done, VGPU_CHANNEL_BYTES - channel->write_end);
        memcpy(channel->outgoing + channel->write_end, (const uint8_t *)bytes + done, piece);
        channel->write_end += piece;
        done += piece;
    }
}

// An answer often comes sooner than a sleeping thread could be woken. But looking for it is wasted
// while the other side has no core of its own, so each miss makes the looks rarer.
static ssize_t spin_for_bytes(vgpu_channel *channel) {
    if (channel->spins_to_skip > 0) {
        channel->spins_to_skip--;
        return -1;
    }
    const double until = vgpu_seconds(CLOCK_MONOTONIC) + SPIN_SECONDS;
    ssize_t received;
    do
        received = recv(channel->socket, channel->incoming, VGPU_CHANNEL_BYTES, MSG_DONTWAIT);
    while (received < 0 && vgpu_seconds(CLOCK_MONOTONIC) < until);
    channel->spin_backoff = received < 0 ? MIN(2 * channel->spin_backoff + 1, LONGEST_BACKOFF) : 0;
    channel->spins_to_skip = channel->spin_backoff;
    return received;
}

// What the other side sent before it went can still be read.
static bool refill(vgpu_channel *channel) {
    vgpu_channel_flush(channel);
    ssize_t received = spin_for_bytes(channel);
    for (bool again = received < 0; again; again = received < 0 && errno == EINTR)
        received = recv(channel->socket, channel->incoming, VGPU_CHANNEL_BYTES, 0);
    channel->read_from = 0;
    channel->read_end = MAX(received, 0);
    return received > 0;
}

bool vgpu_channel_read(vgpu_channel *channel, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if (channel->read_from == channel->read_end && !refill(channel))
            return false;
        size_t piece = MIN(size - done, channel->read_end - channel->read_from);
        memcpy((uint8_t *)bytes + done, channel->incoming + channel->read_from, piece);
        channel->read_from += piece;
        done += piece;
    }
    return true;
}

enum { DESCRIPTOR_BYTES = 2 * sizeof(int) };

// Descriptors travel beside one byte of ordinary data, which is the number of the part.
typedef struct {
    struct msghdr header;
    struct iovec data;
    uint8_t byte;
    alignas(struct cmsghdr) char control[CMSG_SPACE(DESCRIPTOR_BYTES)];
} descriptor_message;

static void prepare(descriptor_message *message) {
    *message = (descriptor_message){.data = {&message->byte, 1}};
    message->header = (struct msghdr){.msg_iov = &message->data,
                                      .msg_iovlen = 1,
                                      .msg_control = message->control,
                                      .msg_controllen = sizeof message->control};
}

bool vgpu_send_connection(int listening, int socket, vgpu_shared_file file) {
    const int descriptors[] = {socket, file.descriptor};
    descriptor_message message;
    prepare(&message);
    message.byte = file.part;
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message.header);
    rights->cmsg_len = CMSG_LEN(DESCRIPTOR_BYTES);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), descriptors, DESCRIPTOR_BYTES);
    return sendmsg(listening, &message.header, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

bool vgpu_receive_connection(int listening, int *socket, vgpu_shared_file *file) {
    descriptor_message message;
    prepare(&message);
    ssize_t received;
    do
        received = recvmsg(listening, &message.header, MSG_CMSG_CLOEXEC);
    while (received < 0 && errno == EINTR);
    const struct cmsghdr *rights = received == 1 ? CMSG_FIRSTHDR(&message.header) : NULL;
    if (!rights || rights->cmsg_len != CMSG_LEN(DESCRIPTOR_BYTES))
        return false;
    int descriptors[2];
    memcpy(descriptors, CMSG_DATA(rights), DESCRIPTOR_BYTES);
    *socket = descriptors[0];
    *file = (vgpu_shared_file){descriptors[1], message.byte};
    return true;
}

void *vgpu_map_shared(vgpu_shared_file file, vgpu_range pages, void *at, int protection) {
    int flags = MAP_SHARED | MAP_NORESERVE | (at ? MAP_FIXED : 0);
    off_t offset = (off_t)(file.part * VGPU_PART_BYTES + pages.address);
    void *bytes = mmap(at, pages.size, protection, flags, file.descriptor, offset);
    if (bytes == MAP_FAILED)
        return NULL;
    madvise(bytes, pages.size, MADV_DONTDUMP);
    return bytes;
}
