// Turns any bytes into a run of damaged commands.
#include <library_types.h>
#include <string.h>
#include <sys/param.h>

#include "base/arena.h"
#include "client.h"
#include "protocol/graphs.h"
#include "protocol/mappings.h"
#include "protocol/status.h"

enum { MOST_KNOWN = 32, LONGEST_VECTOR = 1 << 16, PAYLOAD_BYTES = 64, GRAPH_BYTES = 1 << 15 };
enum { STORE = 1, HOLD, SAMPLE }; // the kernels

// Random commands would all be refused at once. So each starts as a sound one, whose addresses and
// handles are among those that the device has given out, and then has some of its words changed.
typedef struct {
    const uint8_t *bytes, *end;
    uint64_t addresses[MOST_KNOWN], handles[HANDLE_KINDS][MOST_KNOWN];
    uint64_t physical, texture; // the latest
    uint64_t reserved, pool;    // the latest of each
    uint32_t address_count, handle_counts[HANDLE_KINDS];
} script;

static uint32_t choose(script *s, uint32_t choices) {
    return s->bytes < s->end ? *s->bytes++ % choices : 0;
}

static uint64_t some_address(script *s) {
    const uint64_t PAGEABLE = 1 << 28;
    uint32_t index = choose(s, MIN(s->address_count, MOST_KNOWN) + 1);
    return index == 0 ? PAGEABLE : s->addresses[index - 1];
}

static uint64_t some_handle(script *s, vgpu_handle_kind kind) {
    return s->handles[kind][choose(s, MIN(s->handle_counts[kind], MOST_KNOWN))];
}

static uint64_t odd_number(script *s) {
    switch (choose(s, 5)) {
    case 0:
        return choose(s, 256);
    case 1:
        return -(uint64_t)choose(s, 256);
    case 2:
        return (1ULL << choose(s, 64)) - choose(s, 2);
    case 3:
        return some_address(s) + 64ULL * choose(s, 256) + choose(s, 3) - 1;
    default:
        return some_handle(s, choose(s, HANDLE_KINDS));
    }
}

static cudaDataType some_type(script *s) {
    static const cudaDataType TYPES[] = {CUDA_R_8I,   CUDA_R_32I, CUDA_R_16F,
                                         CUDA_R_16BF, CUDA_C_32F, CUDA_C_64F};
    return choose(s, 3) ? (choose(s, 2) ? CUDA_R_32F : CUDA_R_64F)
                        : TYPES[choose(s, COUNT_OF(TYPES))];
}

static vgpu_blas_arguments some_routine(script *s) {
    vgpu_blas_arguments call = {some_handle(s, HANDLE_BLAS),
                                choose(s, BLAS_ROUTINES),
                                choose(s, 4) == 0,
                                some_type(s),
                                4,
                                3,
                                2,
                                .result = some_address(s),
                                some_type(s),
                                some_type(s),
                                choose(s, 2),
                                choose(s, 4) == 0,
                                (int32_t)choose(s, 3)};
    call.alpha = call.beta =
        (vgpu_blas_scalar){some_address(s), {[3] = choose(s, 2) * 0x40, [7] = 0x40}};
    call.a = call.b = call.x = (vgpu_blas_operand){some_address(s), 4, choose(s, 3), 16};
    call.c = call.y = (vgpu_blas_operand){some_address(s), 4, 0, 12};
    return call;
}

static vgpu_texture some_texture(script *s) {
    const vgpu_texel_format format = {choose(s, 3), 2 << choose(s, 2), 1 << choose(s, 3)};
    vgpu_texture texture = {{some_address(s),
                             vgpu_array_pitch(4, format),
                             choose(s, GEOMETRIES),
                             {4, 4, 6},
                             1 + choose(s, 3),
                             format},
                            .is_surface = choose(s, 4) == 0,
                            .is_over_array = choose(s, 2)};
    const uint32_t mode = choose(s, 4);
    texture.sampler =
        (vgpu_sampler){{mode, mode, mode}, choose(s, 2), choose(s, 2), choose(s, 2),
                       choose(s, 2),       choose(s, 2), choose(s, 2), .highest_level = 9};
    return texture;
}

static vgpu_fft_arguments some_transform(script *s) {
    const vgpu_fft_layout input = {some_address(s), 1, 24, {2, 3, 4}, choose(s, 2)};
    const vgpu_fft_layout output = {some_address(s), 1 + choose(s, 2), 48, {2, 3, 4}, choose(s, 2)};
    return (vgpu_fft_arguments){
        {1 + choose(s, 2), 3, 4}, 2, choose(s, 2), choose(s, 2), input, output};
}

static vgpu_command sound_command(script *s, vgpu_command_kind kind, uint64_t payload[]) {
    vgpu_command c = {kind, .call = 1, .at = {1, 1 + (int)choose(s, 4)}, .thread = choose(s, 2)};
    c.stream = choose(s, 2) ? some_handle(s, HANDLE_STREAM) : choose(s, 3);
    switch (kind) {
    case COMMAND_ALLOCATE:
    case COMMAND_FREE:
    case COMMAND_DESCRIBE:
        c.memory.kind = choose(s, MEMORY_KINDS);
        c.memory.in_stream = choose(s, 2);
        c.memory.pool = choose(s, 2) ? s->pool : 0;
        c.memory.address = some_address(s);
        c.memory.size = c.memory.kind == MEMORY_PHYSICAL ? VGPU_MAPPED_PAGE : TEST_ARRAY_BYTES;
        break;
    case COMMAND_RESERVE:
        c.memory.size = TEST_ARRAY_BYTES;
        break;
    case COMMAND_POOL:
        c.pool = (vgpu_pool_request){choose(s, POOL_ACTIONS), 0, choose(s, 10), s->pool,
                                     choose(s, 2) ? odd_number(s) : 0};
        break;
    case COMMAND_LAUNCH_GRAPH:
    case COMMAND_RETIRE_GRAPH:
        c.number = 1 + choose(s, 2);
        break;
    case COMMAND_CONDITIONAL:
        c.conditional.handle = some_address(s);
        c.conditional.kind = choose(s, 3);
        break;
    case COMMAND_COPY:
    case COMMAND_FILL:
        c.copy = (vgpu_copy_arguments){{some_address(s), 512, 4},
                                       {some_address(s), 256, 8},
                                       {256, 1 + choose(s, 4), 1 + choose(s, 2)},
                                       cudaMemcpyDefault,
                                       choose(s, 2),
                                       (int)choose(s, 2),
                                       choose(s, 5)};
        break;
    case COMMAND_STAGED_BYTES:
        c.staged.size = 256;
        break;
    case COMMAND_HOST_ACCESS:
    case COMMAND_HOST_ACCESSED:
        c.access.bytes = (vgpu_range){some_address(s) + 64UL * choose(s, 256), 1};
        c.access.writes = choose(s, 2);
        c.access.is_range = choose(s, 2);
        break;
    case COMMAND_FIND_VARIABLE:
    case COMMAND_FIND_KERNEL:
        c.lookup.module = 1;
        c.payload_size = sizeof "table";
        strcpy((char *)payload, kind == COMMAND_FIND_KERNEL ? "store" : "table");
        break;
    case COMMAND_LOCATE_VARIABLE:
        c.variable.address = some_address(s);
        break;
    case COMMAND_GET_ATTRIBUTES:
    case COMMAND_PARAMETER_OFFSETS:
    case COMMAND_SET_ATTRIBUTE:
    case COMMAND_OCCUPANCY:
    case COMMAND_SHARED_AVAILABLE:
        c.kernel.number = c.kernel.blocks = c.kernel.threads = 1;
        c.kernel.attribute = cudaFuncAttributeMaxDynamicSharedMemorySize;
        break;
    case COMMAND_LAUNCH:
        c.launch = (vgpu_launch_shape){choose(s, 2) ? STORE : HOLD + (choose(s, 2) == 0),
                                       .grid = {1, 1, 1}, .block = {2, 1, 1}};
        c.payload_size = sizeof *payload;
        *payload = c.launch.kernel == SAMPLE ? s->texture : some_address(s);
        break;
    case COMMAND_CREATE_HANDLE:
    case COMMAND_DESTROY_HANDLE:
    case COMMAND_DESCRIBE_HANDLE:
        c.handle.kind = choose(s, HANDLE_KINDS);
        c.handle.flags = choose(s, 2);
        c.handle.value = some_handle(s, c.handle.kind);
        break;
    case COMMAND_RECORD_EVENT:
    case COMMAND_FOLLOW_EVENT:
    case COMMAND_ELAPSED_TIME:
        c.events.event = some_handle(s, HANDLE_EVENT);
        c.events.since = some_handle(s, HANDLE_EVENT);
        break;
    case COMMAND_WAIT:
        c.wait.target = choose(s, 3);
        c.wait.is_query = choose(s, 2);
        c.wait.event = some_handle(s, HANDLE_EVENT);
        break;
    case COMMAND_FINDING:
        c.finding.kind = FINDING_API;
        c.finding.cause = 1;
        break;
    case COMMAND_ENDING:
        c.ending.kind = choose(s, 4);
        c.ending.address = some_address(s);
        break;
    case COMMAND_FIND_ALLOCATION:
        c.number = some_address(s);
        break;
    case COMMAND_MAP:
        c.mapping.allocation = choose(s, 2) ? s->physical : some_address(s);
        c.mapping.address = choose(s, 4) ? VGPU_MAPPED_WINDOW + choose(s, 2) * VGPU_MAPPED_PAGE : 0;
        c.mapping.granted = choose(s, 2);
        break;
    case COMMAND_CREATE_TEXTURE:
        c.texture = some_texture(s);
        break;
    case COMMAND_DESTROY_TEXTURE:
        c.number = s->texture;
        break;
    case COMMAND_FFT:
        c.fft = some_transform(s);
        break;
    case COMMAND_BLAS:
        c.blas = some_routine(s);
        break;
    default:
        break;
    }
    return c;
}

static void damage(script *s, vgpu_command *command) {
    while (choose(s, 3) == 1) {
        uint64_t number = odd_number(s);
        size_t size = choose(s, 2) ? 8 : 4;
        // Most commands use only their first few words.
        size_t reach = choose(s, 4) ? offsetof(vgpu_command, number) + 48 : sizeof *command;
        memcpy((char *)command + size * choose(s, reach / size), &number, size);
    }
    command->payload_size %= PAYLOAD_BYTES + 1;
    // With a step of 0, two thousand million elements fit anywhere, and only take long.
    if (command->kind == COMMAND_BLAS) {
        command->blas.n = MIN(command->blas.n, LONGEST_VECTOR);
        command->blas.batches = MIN(command->blas.batches, LONGEST_VECTOR);
    }
}

static bool takes_steps(vgpu_command_kind kind) {
    return kind == COMMAND_LAUNCH_GRAPH || kind == COMMAND_RETIRE_GRAPH ||
           kind == COMMAND_CHECK_NODE || kind == COMMAND_CONDITIONAL;
}

// Most steps are left sound, since one that fails ends its graph.
static vgpu_command some_step(script *s, bool is_body, uint64_t payload[]) {
    static const vgpu_command_kind NODES[] = {
        COMMAND_LAUNCH,       COMMAND_COPY,         COMMAND_FILL,         COMMAND_BLAS,
        COMMAND_ALLOCATE,     COMMAND_FREE,         COMMAND_CONDITIONAL,  COMMAND_LAUNCH_GRAPH,
        COMMAND_RECORD_EVENT, COMMAND_FOLLOW_EVENT, COMMAND_HOST_FUNCTION};
    vgpu_command step = sound_command(
        s, is_body ? COMMAND_LAUNCH_GRAPH : NODES[choose(s, COUNT_OF(NODES))], payload);
    if (step.kind == COMMAND_ALLOCATE || step.kind == COMMAND_FREE) {
        step.memory.kind = MEMORY_DEVICE;
        step.memory.in_stream = true;
        step.memory.address = s->reserved;
        step.memory.frees_first = choose(s, 2);
    }
    if (choose(s, 4) == 1)
        damage(s, &step);
    return step;
}

// Returns their size. A few have a count, a size or an edge that is wrong.
static size_t write_steps(script *s, uint8_t *bytes, size_t room, bool are_bodies) {
    size_t size = 0;
    for (uint32_t number = 0, count = choose(s, 5); number < count; number++) {
        const uint32_t earlier[2] = {choose(s, MAX(number, 1)), choose(s, number + 1)};
        uint64_t payload[PAYLOAD_BYTES / sizeof(uint64_t)] = {0};
        vgpu_graph_step step = {some_step(s, are_bodies, payload), number > 0 ? choose(s, 3) : 0};
        const size_t edges = step.predecessor_count * sizeof *earlier;
        const size_t start = size + sizeof step + edges;
        if (start + PAYLOAD_BYTES > room)
            break;
        if (takes_steps(step.command.kind))
            step.command.payload_size = write_steps(s, bytes + start, room - start,
                                                    step.command.kind == COMMAND_CONDITIONAL);
        else
            memcpy(bytes + start, payload, step.command.payload_size);
        const size_t end = start + step.command.payload_size;
        if (choose(s, 64) == 1)
            step.predecessor_count = odd_number(s);
        if (choose(s, 64) == 1)
            step.command.payload_size = odd_number(s);
        memcpy(mempcpy(bytes + size, &step, sizeof step), earlier, edges);
        size = end;
    }
    return size;
}

static void send_and_note(test_client *client, script *s, vgpu_command command,
                          const void *payload) {
    vgpu_reply reply = client_send(client, command, payload);
    if (reply.status != cudaSuccess)
        return;
    if (command.kind == COMMAND_ALLOCATE || command.kind == COMMAND_FIND_VARIABLE ||
        command.kind == COMMAND_RESERVE || command.kind == COMMAND_CREATE_CONDITION)
        s->addresses[s->address_count++ % MOST_KNOWN] = reply.values[0];
    if (command.kind == COMMAND_ALLOCATE && command.memory.kind == MEMORY_PHYSICAL)
        s->physical = reply.values[0];
    if (command.kind == COMMAND_MAP && command.mapping.address)
        s->addresses[s->address_count++ % MOST_KNOWN] = command.mapping.address;
    if (command.kind == COMMAND_CREATE_TEXTURE)
        s->texture = reply.values[0];
    if (command.kind == COMMAND_RESERVE)
        s->reserved = reply.values[0];
    if (command.kind == COMMAND_POOL && command.pool.action <= POOL_CREATE)
        s->pool = reply.values[0];
    if (command.kind == COMMAND_CREATE_HANDLE)
        s->handles[command.handle.kind][s->handle_counts[command.handle.kind]++ % MOST_KNOWN] =
            reply.values[0];
}

// The commands that stop a device are rare, so that most runs are long.
static vgpu_command_kind some_kind(script *s) {
    vgpu_command_kind kind =
        choose(s, 16) == 1 ? COMMAND_LAUNCH_GRAPH : choose(s, COMMAND_KINDS + 1);
    bool stops = kind == COMMAND_CLOSE || kind == COMMAND_ENDING || kind == COMMAND_RESET ||
                 kind == COMMAND_LOAD_MODULE;
    return stops && choose(s, 16) != 1 ? (choose(s, 2) ? COMMAND_LAUNCH : COMMAND_COPY) : kind;
}

void try_commands(const uint8_t *bytes, size_t size) {
    test_client client;
    script s = {bytes, .end = bytes + size};
    client_open(&client);
    client_send(&client, (vgpu_command){COMMAND_TEXT, .payload_size = 4}, "a.cu");
    uint32_t module = client_load(&client, TEST_PTX, strlen(TEST_PTX));
    client_find_kernel(&client, module, "store");
    client_find_kernel(&client, module, "hold");
    client_find_kernel(&client, module, "sample");
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        s.addresses[s.address_count++] = client_allocate(&client, kind);
    for (int kind = 0; kind < 2 * HANDLE_KINDS; kind++)
        send_and_note(&client, &s, (vgpu_command){COMMAND_CREATE_HANDLE, .handle.kind = kind / 2},
                      "");
    send_and_note(&client, &s, (vgpu_command){COMMAND_RESERVE, .memory.size = TEST_ARRAY_BYTES},
                  "");
    client.patience = 200;
    while (s.bytes < s.end) {
        uint64_t payload[PAYLOAD_BYTES / sizeof(uint64_t)] = {0};
        vgpu_command command = sound_command(&s, some_kind(&s), payload);
        damage(&s, &command);
        uint8_t steps[GRAPH_BYTES];
        if (takes_steps(command.kind))
            command.payload_size = write_steps(&s, steps, sizeof steps, false);
        send_and_note(&client, &s, command, takes_steps(command.kind) ? (void *)steps : payload);
    }
    cJSON_Delete(client_close(&client));
}
