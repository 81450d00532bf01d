#include "client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "protocol/channel.h"

const char TEST_PTX[] =
    ".version 8.0\n.target sm_75\n.address_size 64\n"
    ".global .align 4 .b8 table[64];\n"
    ".global .attribute(.managed) .align 4 .b8 shared_table[64];\n"
    ".visible .entry store(.param .u64 to) {\n"
    "  .reg .b32 %r<2>; .reg .b64 %rd<4>;\n"
    "  ld.param.u64 %rd1, [to];\n"
    "  mov.u32 %r1, %tid.x;\n"
    "  mul.wide.u32 %rd2, %r1, 4;\n"
    "  add.s64 %rd3, %rd1, %rd2;\n"
    "  st.global.u32 [%rd3], %r1;\n"
    "  ret;\n}\n"
    ".visible .entry hold(.param .u64 flag) {\n"
    "  .reg .pred %p<2>; .reg .b32 %r<2>; .reg .b64 %rd<2>;\n"
    "  ld.param.u64 %rd1, [flag];\n"
    "again:\n"
    "  ld.volatile.global.u32 %r1, [%rd1];\n"
    "  setp.eq.s32 %p1, %r1, 0;\n"
    "  @%p1 bra again;\n"
    "  ret;\n}\n"
    ".visible .entry sample(.param .u64 object) {\n"
    "  .reg .b32 %r<5>; .reg .f32 %f<2>; .reg .b64 %rd<2>;\n"
    "  ld.param.u64 %rd1, [object];\n"
    "  mov.u32 %r1, %tid.x;\n"
    "  cvt.rn.f32.u32 %f1, %r1;\n"
    "  tex.1d.v4.u32.s32 {%r2, %r3, %r4, _}, [%rd1, {%r1}];\n"
    "  tex.level.2d.v4.u32.f32 {%r2, _, _, _}, [%rd1, {%f1, %f1}], 0.5;\n"
    "  tex.level.3d.v4.u32.f32 {%r2, _, _, _}, [%rd1, {%f1, %f1, %f1, %f1}], 0.5;\n"
    "  tex.acube.v4.u32.f32 {%r2, _, _, _}, [%rd1, {%r1, %f1, %f1, %f1}];\n"
    "  sust.b.3d.b32.clamp [%rd1, {0, %r1, %r1, %r1}], {%r1};\n"
    "  ret;\n}\n";

static void receive(void *context, const vgpu_notice *notice, const void *payload) {
    test_client *client = context;
    // Copying it shows the sanitizer every byte that a real client would be sent.
    char *copy = malloc(notice->payload_size + 1);
    if (notice->payload_size)
        memcpy(copy, payload, notice->payload_size);
    if (notice->kind == NOTICE_REPLY) {
        client->reply = notice->reply;
        client->reply_count++;
        client->parameter_count = MIN(notice->payload_size / 4, TEST_MOST_PARAMETERS);
        memcpy(client->parameter_sizes, copy, client->parameter_count * 4UL);
    }
    if (notice->kind == NOTICE_PRINT)
        snprintf(client->printed, sizeof client->printed, "%.*s", (int)notice->payload_size, copy);
    free(copy);
}

static bool carry_on(void *context, const vgpu_launch *launch, double seconds) {
    (void)seconds;
    test_client *client = context;
    // In its first block, a kernel asks only after thousands of laps of a loop.
    client->patience -= vgpu_launch_progress(launch).blocks_done == 0 ? client->patience + 1 : 1;
    return client->patience >= 0;
}

void client_open(test_client *client) {
    client_open_gpus(client, 1);
}

void client_open_gpus(test_client *client, uint32_t gpus) {
    vgpu_profile profile = *vgpu_nearest_profile(0);
    profile.memory_bytes = 1 << 22;
    profile.multiprocessors = 1;
    profile.threads_per_multiprocessor = 2 * profile.threads_per_block;
    *client = (test_client){.file = memfd_create("test", MFD_ALLOW_SEALING), .patience = 20};
    vgpu_shared_file file = {client->file, 1};
    if (!vgpu_prepare_shared_file(client->file))
        abort();
    client->area =
        vgpu_map_shared(file, (vgpu_range){0, sizeof *client->area}, NULL, PROT_READ | PROT_WRITE);
    client->device = vgpu_create_device(&(vgpu_options){.profile = &profile, .gpus = gpus}, file,
                                        (vgpu_port){client, receive, carry_on});
    vgpu_range window = {1ULL << 40, 16 << 20};
    client_send(client, (vgpu_command){COMMAND_HELLO, .hello = {VGPU_PROTOCOL_VERSION, 13, window}},
                "");
}

cJSON *client_close(test_client *client) {
    vgpu_finish_device(client->device);
    cJSON *report = vgpu_device_report(client->device);
    vgpu_destroy_device(client->device);
    munmap(client->area, sizeof *client->area);
    close(client->file);
    return report;
}

vgpu_reply client_send(test_client *client, vgpu_command command, const void *payload) {
    // Of exactly its size, so that reading past it is caught.
    void *copy = malloc(MAX(command.payload_size, 1));
    if (command.payload_size)
        memcpy(copy, payload, command.payload_size);
    client->reply_count = 0;
    vgpu_execute(client->device, &command, copy);
    free(copy);
    if (client->reply_count != 1)
        abort();
    return client->reply;
}

uint64_t client_allocate(test_client *client, vgpu_memory_kind kind) {
    vgpu_command command = {
        COMMAND_ALLOCATE, .memory = {kind, .address = 1ULL << 30 | 100, .size = TEST_ARRAY_BYTES}};
    return client_send(client, command, "").values[0];
}

uint32_t client_load(test_client *client, const char *ptx, size_t length) {
    vgpu_command command = {COMMAND_LOAD_MODULE, .payload_size = length};
    return client_send(client, command, ptx).values[0];
}

uint32_t client_find_kernel(test_client *client, uint32_t module, const char *name) {
    vgpu_command command = {COMMAND_FIND_KERNEL, strlen(name) + 1, .lookup.module = module};
    return client_send(client, command, name).values[0];
}
