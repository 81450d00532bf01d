// Conditional nodes. A handle is the address of a word of device memory, which kernels store to and
// the node reads. So a kernel that sets it too late is a race, and never setting it is reported
// too.
#include "device/commands.h"
#include "device/endings.h"
#include "device/pointers.h"

static const char SETTER_NAME[] = "cudaGraphSetConditional";
static const char SETTER[] =
    "\n.weak .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value) {\n"
    "    .reg .b64 %address;\n"
    "    .reg .b32 %word;\n"
    "    ld.param.b64 %address, [handle];\n"
    "    ld.param.b32 %word, [value];\n"
    "    st.global.u32 [%address], %word;\n"
    "    ret;\n"
    "}\n";

char *vgpu_define_conditional_setter(const char *text, size_t *length) {
    const size_t own = strnlen(text, *length);
    if (!memmem(text, own, SETTER_NAME, strlen(SETTER_NAME)))
        return NULL;
    *length = own + strlen(SETTER);
    char *joined = vgpu_needed(malloc(*length + 1));
    memcpy(mempcpy(joined, text, own), SETTER, sizeof SETTER);
    return joined;
}

cudaError_t vgpu_do_create_condition(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    (void)command;
    vgpu_region *word =
        vgpu_allocate(device->gpu, REGION_DEVICE, sizeof(uint32_t), device->call.place);
    if (!word)
        return vgpu_stop_unsupported(device, "this many conditional handles");
    word->name = "cudaGraphConditionalHandle";
    device->reply.values[0] = word->address;
    return cudaSuccess;
}

typedef struct {
    vgpu_work work;
    uint64_t handle;
    vgpu_conditional_kind kind;
    uint32_t depth, size;
    bool has_chosen;
    uint8_t bodies[];
} conditional_work;

// False if the handle is no longer memory.
static bool read_condition(vgpu_device *device, conditional_work *node, uint32_t *value) {
    const vgpu_range word = {node->handle, sizeof *value};
    vgpu_region *region = vgpu_region_holding(device, word.address, word.size);
    if (!region)
        return false;
    vgpu_begin_work(device, &node->work);
    vgpu_observe_read(device->checks, region, word.address - region->address, word.size);
    vgpu_lineage_read(device, region, word);
    vgpu_end_operation(device->checks);
    memcpy(value, vgpu_bytes_in(region, word.address), word.size);
    return true;
}

// It has a turn before each body that it runs, and one after the last.
static vgpu_turn run_conditional(vgpu_device *device, vgpu_work *work) {
    conditional_work *node = (conditional_work *)work;
    if (node->has_chosen && node->kind != CONDITIONAL_WHILE)
        return WORK_FINISHED;
    if (node->has_chosen && !vgpu_may_loop_again(&device->queue))
        return WORK_POLLING;
    uint32_t value;
    if (!read_condition(device, node, &value) || (node->kind == CONDITIONAL_WHILE && !value))
        return WORK_FINISHED;
    node->has_chosen = true;

    // The second body of an IF is its ELSE. A number that names no body runs none.
    const uint32_t chosen = node->kind == CONDITIONAL_SWITCH ? value : value == 0;
    vgpu_steps bodies = {node->bodies, node->bodies + node->size};
    vgpu_parsed_step body;
    for (uint32_t number = 0; vgpu_read_step(&bodies, &body); number++) {
        if (number == chosen && body.command.kind == COMMAND_LAUNCH_GRAPH) {
            vgpu_enqueue_body(device, &body, node->depth);
            return WORK_ADVANCED;
        }
    }
    return WORK_FINISHED;
}

static const vgpu_work_kind CONDITIONAL = {.run = run_conditional};

cudaError_t vgpu_do_conditional(vgpu_device *device, const vgpu_command *command,
                                const void *payload) {
    vgpu_stream *stream = device->queue.node_stream;
    WELL_FORMED(stream != NULL && command->conditional.kind <= CONDITIONAL_SWITCH);
    conditional_work *node = vgpu_needed(calloc(1, sizeof *node + command->payload_size));
    node->work.kind = &CONDITIONAL;
    node->handle = command->conditional.handle;
    node->kind = command->conditional.kind;
    node->depth = device->graphs.depth;
    node->size = command->payload_size;
    memcpy(node->bodies, payload, node->size);
    device->call.name = "the conditional node";
    vgpu_enqueue(device, stream, &node->work, NULL);
    return cudaSuccess;
}
