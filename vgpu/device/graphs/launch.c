#include "device/graphs/graphs.h"

#include <sys/param.h>

#include "device/commands.h"
#include "device/peers.h"

// Work that only holds a place: the start or the end of a graph, or a node with nothing to do.
typedef struct {
    vgpu_work work;
    uint64_t executable; // whose launch it ends, or 0
} boundary;

static void pass_boundary(vgpu_device *device, vgpu_work *work) {
    vgpu_point *latest =
        vgpu_map_get(&device->graphs.latest_launches, ((boundary *)work)->executable);
    if (latest && latest->pending == work)
        *latest = (vgpu_point){.clock = work->clock};
}

static const vgpu_work_kind BOUNDARY = {.clean_up = pass_boundary, .is_mark = true};

static vgpu_work *enqueue_boundary(vgpu_device *device, vgpu_stream *stream,
                                   const vgpu_point *also_after) {
    boundary *added = NEW(boundary, {&BOUNDARY, .only_for_host = true}, 0);
    vgpu_enqueue(device, stream, &added->work, also_after);
    return &added->work;
}

void vgpu_close_graphs(vgpu_graphs *graphs) {
    vgpu_map_clear(&graphs->latest_launches);
    vgpu_map_clear(&graphs->branches);
}

bool vgpu_read_step(vgpu_steps *steps, vgpu_parsed_step *step) {
    vgpu_graph_step head;
    size_t left = steps->end - steps->at;
    if (left < sizeof head)
        return false;
    memcpy(&head, steps->at, sizeof head);
    left -= sizeof head;
    if (head.predecessor_count > left / sizeof(uint32_t) ||
        head.command.payload_size > left - head.predecessor_count * sizeof(uint32_t))
        return false;
    *step = (vgpu_parsed_step){head.command, head.predecessor_count, steps->at + sizeof head, NULL};
    step->payload = step->predecessors + head.predecessor_count * sizeof(uint32_t);
    steps->at = step->payload + head.command.payload_size;
    return true;
}

static uint32_t predecessor(const vgpu_parsed_step *step, uint64_t index) {
    uint32_t number;
    memcpy(&number, step->predecessors + index * sizeof number, sizeof number);
    return number;
}

// The checkers take work with one stream number to be in order. So a graph is split into branches,
// each a chain of nodes with a path from one to the next, and each with a number of its own.
typedef struct {
    vgpu_work *last_work;
    bool has_successor;
    uint32_t seen[VGPU_TIMELINES]; // its latest ancestor in each branch, counted from 1
} queued_node;

typedef struct {
    uint32_t number; // of the stream that the graph is launched into, and of its first branch
    vgpu_work *start;
    queued_node *nodes;
    uint32_t node_count, branch_count;
    uint32_t tails[VGPU_TIMELINES]; // each branch's latest node, counted from 1
} expansion;

// For the graph's next node, whose `seen` is complete.
static uint32_t choose_branch(expansion *graph) {
    queued_node *node = &graph->nodes[graph->node_count];
    uint32_t branch = 0;
    while (branch < graph->branch_count && node->seen[branch] != graph->tails[branch])
        branch++;
    // Past that many, unordered nodes share a number, as streams do.
    if (branch == VGPU_TIMELINES)
        return graph->node_count % VGPU_TIMELINES;
    graph->branch_count = MAX(graph->branch_count, branch + 1);
    node->seen[branch] = graph->tails[branch] = graph->node_count + 1;
    return branch;
}

// Launches into one stream follow each other, so they can use the same numbers again.
static uint32_t number_of_branch(vgpu_device *device, uint32_t stream, uint32_t branch) {
    if (branch == 0)
        return stream;
    const uint64_t key = (uint64_t)stream << 32 | device->graphs.depth << 16 | branch;
    uint32_t *number = vgpu_map_get(&device->graphs.branches, key);
    if (!number) {
        number = NEW(uint32_t, ++device->queue.streams_made);
        vgpu_map_put(&device->graphs.branches, key, number);
    }
    return *number;
}

// A stream for one node. Its first work follows `after`, unless that is NULL.
static vgpu_stream *open_node_stream(uint32_t number, uint32_t ordinal, vgpu_work *after) {
    return NEW(vgpu_stream, .number = number, .ordinal = ordinal, .flags = cudaStreamNonBlocking,
               .end.pending = after);
}

// Leaves at least one piece of work in the stream, even if the command fails.
static cudaError_t enqueue_in(vgpu_device *device, vgpu_stream *stream,
                              const vgpu_parsed_step *step) {
    vgpu_queue *queue = &device->queue;
    vgpu_stream *outer = queue->node_stream;
    const vgpu_api_call call = device->call;
    const uint32_t ordinal = vgpu_ordinal(device);
    const vgpu_work *before = stream->end.pending;
    queue->node_stream = stream;
    const cudaError_t status = vgpu_dispatch(device, &step->command, step->payload);
    if (stream->end.pending == before)
        enqueue_boundary(device, stream, NULL);
    queue->node_stream = outer;
    device->call = call;
    vgpu_select_gpu(device, ordinal);
    return status;
}

static bool may_be_node(const vgpu_device *device, const vgpu_command *command) {
    switch (command->kind) {
    case COMMAND_LAUNCH_GRAPH:
    case COMMAND_CONDITIONAL:
        return true;
    case COMMAND_ALLOCATE:
    case COMMAND_FREE:
        return command->memory.in_stream && !device->graphs.in_body;
    case COMMAND_HOST_FUNCTION:
    case COMMAND_RECORD_EVENT:
    case COMMAND_FOLLOW_EVENT:
        return !device->graphs.in_body;
    default:
        return vgpu_is_device_work(command->kind);
    }
}

static cudaError_t enqueue_node(vgpu_device *device, expansion *graph,
                                const vgpu_parsed_step *step) {
    WELL_FORMED(may_be_node(device, &step->command) && step->command.ordinal < device->gpu_count);
    for (uint64_t i = 0; i < step->predecessor_count; i++)
        WELL_FORMED(predecessor(step, i) < graph->node_count);
    queued_node *node = &graph->nodes[graph->node_count];
    for (uint64_t i = 0; i < step->predecessor_count; i++) {
        queued_node *earlier = &graph->nodes[predecessor(step, i)];
        earlier->has_successor = true;
        for (uint32_t branch = 0; branch < graph->branch_count; branch++)
            node->seen[branch] = MAX(node->seen[branch], earlier->seen[branch]);
    }

    vgpu_stream *stream =
        open_node_stream(number_of_branch(device, graph->number, choose_branch(graph)),
                         step->command.ordinal, graph->start);
    vgpu_work *previous = TAILQ_LAST(&device->queue.pending, vgpu_work_list);
    const cudaError_t status = enqueue_in(device, stream, step);
    for (uint64_t i = 0; i < step->predecessor_count; i++)
        vgpu_follow_work(TAILQ_NEXT(previous, link), graph->nodes[predecessor(step, i)].last_work);
    node->last_work = stream->end.pending;
    graph->node_count++;
    vgpu_destroy_stream(stream);
    return status;
}

// Between two boundaries in the stream. If a node fails, those after it are left out.
static cudaError_t enqueue_graph(vgpu_device *device, vgpu_stream *stream, vgpu_steps steps,
                                 const vgpu_point *also_after) {
    size_t count = 0;
    vgpu_parsed_step step;
    for (vgpu_steps ahead = steps; vgpu_read_step(&ahead, &step);)
        count++;
    expansion graph = {stream->number, enqueue_boundary(device, stream, also_after),
                       .nodes = vgpu_needed(calloc(count + 1, sizeof(queued_node)))};
    cudaError_t status = cudaSuccess;
    device->graphs.depth++;
    while (status == cudaSuccess && vgpu_read_step(&steps, &step))
        status = enqueue_node(device, &graph, &step);
    device->graphs.depth--;
    vgpu_work *end = enqueue_boundary(device, stream, NULL);
    for (uint32_t i = 0; i < graph.node_count; i++)
        if (!graph.nodes[i].has_successor)
            vgpu_follow_work(end, graph.nodes[i].last_work);
    free(graph.nodes);
    TRY(status);
    WELL_FORMED(steps.at == steps.end);
    return cudaSuccess;
}

// An executable graph runs only once at a time, whatever the streams.
static cudaError_t enqueue_executable(vgpu_device *device, vgpu_stream *stream, uint64_t executable,
                                      vgpu_steps steps) {
    vgpu_graphs *graphs = &device->graphs;
    vgpu_point *latest = vgpu_map_get(&graphs->latest_launches, executable);
    if (!latest) {
        latest = NEW(vgpu_point, 0);
        vgpu_map_put(&graphs->latest_launches, executable, latest);
    }
    device->queue.graph_launch = ++graphs->launch_count;
    const cudaError_t status = enqueue_graph(device, stream, steps, latest);
    device->queue.graph_launch = 0;
    latest->pending = stream->end.pending;
    ((boundary *)latest->pending)->executable = executable;
    return status;
}

static vgpu_steps steps_of(const vgpu_command *command, const uint8_t *payload) {
    return (vgpu_steps){payload, payload + command->payload_size};
}

cudaError_t vgpu_do_launch_graph(vgpu_device *device, const vgpu_command *command,
                                 const void *payload) {
    WELL_FORMED(device->graphs.depth <= VGPU_DEEPEST_GRAPH);
    vgpu_stream *stream;
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    if (device->queue.node_stream)
        return enqueue_graph(device, stream, steps_of(command, payload), NULL);
    WELL_FORMED(command->number != 0);
    TRY(enqueue_executable(device, stream, command->number, steps_of(command, payload)));
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}

cudaError_t vgpu_do_retire_graph(vgpu_device *device, const vgpu_command *command,
                                 const void *payload) {
    WELL_FORMED(command->number != 0);
    vgpu_graphs *graphs = &device->graphs;
    cudaError_t status = cudaSuccess;
    if (command->payload_size > 0) {
        vgpu_stream *stream =
            open_node_stream(number_of_branch(device, 0, 1), vgpu_ordinal(device), NULL);
        status = enqueue_executable(device, stream, command->number, steps_of(command, payload));
        vgpu_destroy_stream(stream);
    }
    free(vgpu_map_get(&graphs->latest_launches, command->number));
    vgpu_map_remove(&graphs->latest_launches, command->number);
    return status;
}

cudaError_t vgpu_do_check_node(vgpu_device *device, const vgpu_command *command,
                               const void *payload) {
    vgpu_steps steps = steps_of(command, payload);
    vgpu_parsed_step step;
    WELL_FORMED(vgpu_read_step(&steps, &step) && vgpu_is_device_work(step.command.kind));
    WELL_FORMED(step.command.ordinal < device->gpu_count);
    vgpu_stream *stream = open_node_stream(0, step.command.ordinal, NULL);
    device->graphs.only_checks = true;
    const cudaError_t status = enqueue_in(device, stream, &step);
    device->graphs.only_checks = false;
    vgpu_work *first = stream->end.pending, *earlier;
    while ((earlier = TAILQ_PREV(first, vgpu_work_list, link)) && earlier->stream == stream)
        first = earlier;
    vgpu_destroy_stream(stream);
    for (vgpu_work *work = first, *next; work; work = next) {
        next = TAILQ_NEXT(work, link);
        work->clock = (vgpu_clock){0};
        vgpu_retire_work(device, work);
    }
    return status;
}

void vgpu_enqueue_body(vgpu_device *device, const vgpu_parsed_step *body, uint32_t depth) {
    vgpu_queue *queue = &device->queue;
    vgpu_work *conditional = queue->running, *last = TAILQ_LAST(&queue->pending, vgpu_work_list);
    vgpu_stream *stream =
        open_node_stream(conditional->stream->number, conditional->stream->ordinal, NULL);
    const vgpu_reply reply = device->reply;
    queue->graph_launch = conditional->graph_launch;
    device->graphs.depth = depth;
    device->graphs.in_body = true;
    enqueue_in(device, stream, body); // a node that fails has made its finding
    device->graphs.in_body = false;
    device->graphs.depth = queue->graph_launch = 0;
    device->reply = reply;
    vgpu_follow_work(conditional, stream->end.pending);
    vgpu_destroy_stream(stream);

    // The body was issued with the graph: it knows nothing that the host has waited for since.
    for (vgpu_work *work; (work = TAILQ_NEXT(last, link));) {
        TAILQ_REMOVE(&queue->pending, work, link);
        TAILQ_INSERT_BEFORE(conditional, work, link);
        work->clock = conditional->clock;
        work->lineage_condition = conditional->lineage_number;
        work->awaited = conditional->awaited;
        queue->awaited_count += work->awaited;
    }
}
