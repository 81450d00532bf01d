#include "device/launches.h"

#include <inttypes.h>

#include "base/seconds.h"
#include "check/history.h"
#include "device/client.h"
#include "device/clusters.h"
#include "device/commands.h"
#include "device/endings.h"
#include "device/nested/family.h"
#include "device/peers.h"
#include "exec/kernel.h"
#include "protocol/rates.h"

typedef struct {
    vgpu_work work;
    vgpu_grid grid;
    vgpu_family *family;       // which runs the grid, if its kernel calls the device runtime
    const vgpu_launch *latest; // to have had a turn, until it ends; NULL before the first turn
    double started_at;
    uint8_t arguments[];
} launch_work;

static cudaError_t fail_shape(vgpu_device *device, const char *cause, const char *kernel,
                              const char *what, const uint32_t size[3]) {
    // CUDA 13 changed the code.
    vgpu_failure failure = {device->toolkit_major >= 13 ? cudaErrorInvalidValue
                                                        : cudaErrorInvalidConfiguration,
                            SEVERITY_ERROR, cause};
    return vgpu_fail(device, &failure, "`%s` did not run, because its %s is %u x %u x %u", kernel,
                     what, size[0], size[1], size[2]);
}

// Saturates, so that no shape passes by overflowing.
static uint64_t volume(const uint32_t size[3]) {
    uint64_t product;
    bool overflows = __builtin_mul_overflow((uint64_t)size[0] * size[1], size[2], &product);
    return overflows ? UINT64_MAX : product;
}

// These limits are the same on every card.
static cudaError_t check_shape(vgpu_device *device, const char *kernel,
                               const vgpu_launch_shape *shape) {
    const vgpu_profile *card = &device->profile;
    const uint32_t *grid = shape->grid, *block = shape->block;
    if (volume(grid) == 0)
        return fail_shape(device,
                          "Integer division rounds down: use (n + size - 1) / size blocks, and "
                          "skip the launch when n is 0. An unused dimension is 1, not 0.",
                          kernel, "grid", grid);
    if (volume(block) == 0 || volume(block) > (uint64_t)card->threads_per_block ||
        block[2] > (uint32_t)card->block_depth)
        return fail_shape(device,
                          "A block has 1 to 1024 threads in all, and at most 64 along z. The grid "
                          "comes first: <<<blocks, threads>>>.",
                          kernel, "block", block);
    if (grid[0] > (uint32_t)card->grid_width || grid[1] > (uint32_t)card->grid_height ||
        grid[2] > (uint32_t)card->grid_height)
        return fail_shape(device,
                          "A grid has at most 2147483647 blocks along x, and 65535 along y and z. "
                          "A negative number counts as a huge one.",
                          kernel, "grid", grid);
    return cudaSuccess;
}

static const vgpu_failure over_launch_bounds = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                                "Use smaller blocks, or raise __launch_bounds__."};
static const vgpu_failure too_many_registers = {
    cudaErrorLaunchOutOfResources, SEVERITY_ERROR,
    "A block has 65536 registers, and how many a thread needs depends on the card that it is "
    "compiled for. Use smaller blocks, or give the kernel __launch_bounds__(threads) so that the "
    "compiler uses fewer."};
static const vgpu_failure too_much_shared_memory = {
    cudaErrorInvalidValue, SEVERITY_ERROR,
    "The third launch parameter is shared memory in bytes, and the stream is the fourth. A block "
    "has 48 KiB in all. cudaFuncSetAttribute allows more; how much depends on the card."};
static const vgpu_failure too_many_to_cooperate = {
    cudaErrorCooperativeLaunchTooLarge, SEVERITY_ERROR,
    "All blocks of a cooperative launch must fit on the device at once, and how many do depends on "
    "the card. Multiply cudaOccupancyMaxActiveBlocksPerMultiprocessor by the number of "
    "multiprocessors."};

static cudaError_t check_resources(vgpu_device *device, const vgpu_function *function,
                                   const vgpu_launch_shape *shape) {
    const vgpu_profile *card = &device->profile;
    const vgpu_kernel_facts *facts = function->facts;
    int threads = (int)volume(shape->block);
    if (facts->max_threads && (uint32_t)threads > facts->max_threads)
        return vgpu_fail(device, &over_launch_bounds, "`%s` allows %u threads in a block, not %d",
                         facts->name, facts->max_threads, threads);
    if (threads > vgpu_threads_with_registers(card, function))
        return vgpu_fail(device, &too_many_registers,
                         "`%s` needs %d registers for each of %d threads, on compute capability "
                         "%d.%d",
                         facts->name, function->registers, threads, card->major, card->minor);
    if (shape->shared_bytes > (uint64_t)function->max_dynamic_shared_bytes)
        return vgpu_fail(device, &too_much_shared_memory,
                         "`%s` has room for %d bytes of dynamic shared memory, not %" PRIu64,
                         facts->name, function->max_dynamic_shared_bytes, shape->shared_bytes);
    // ptxas refuses such a kernel, but PTX need not have been through it.
    if (facts->shared_bytes > (uint32_t)card->shared_bytes_per_block)
        return vgpu_fail(device, &too_much_shared_memory, "`%s` declares %u bytes of shared memory",
                         facts->name, facts->shared_bytes);
    uint64_t room = (uint64_t)vgpu_resident_blocks(card, function, threads, shape->shared_bytes) *
                    card->multiprocessors;
    if (shape->cooperative && volume(shape->grid) > room)
        return vgpu_fail(device, &too_many_to_cooperate,
                         "%" PRIu64 " blocks of `%s` fit on this card, not %" PRIu64, room,
                         facts->name, volume(shape->grid));
    return cudaSuccess;
}

cudaError_t vgpu_plan_launch(vgpu_device *device, const vgpu_function *function,
                             const vgpu_launch_shape *asked, vgpu_launch_request *request) {
    vgpu_launch_shape shape = *asked;
    TRY(vgpu_apply_block_size(device, function->facts, &shape));
    TRY(check_shape(device, function->facts->name, &shape));
    TRY(check_resources(device, function, &shape));
    *request = (vgpu_launch_request){.dynamic_shared_bytes = shape.shared_bytes,
                                     .cooperative = shape.cooperative};
    request->resident_blocks = vgpu_resident_blocks(vgpu_measured_profile(), function,
                                                    (int)volume(shape.block), shape.shared_bytes);
    memcpy(request->grid, shape.grid, sizeof shape.grid);
    memcpy(request->block, shape.block, sizeof shape.block);
    return vgpu_choose_clusters(device, function, &shape, request->cluster);
}

static void report_abort(vgpu_device *device, const launch_work *aborted, cudaError_t code,
                         const char *reason) {
    vgpu_progress progress = vgpu_launch_progress(aborted->latest);
    vgpu_finding_key key = {.kind = FINDING_API,
                            .severity = SEVERITY_ERROR,
                            .cause = "That ends the kernel, and every later CUDA call fails.",
                            .places = {progress.place, aborted->work.place}};
    vgpu_add_finding(device->checks, &key, 1, "`%s` failed (%s): a thread %s.", progress.kernel,
                     vgpu_error_text(code), reason);
    device->fault = code;
}

// The checkers have already explained a bad address.
static void take_outcome(vgpu_device *device, const launch_work *ended, vgpu_outcome outcome) {
    switch (outcome) {
    case VGPU_FINISHED:
    case VGPU_POLLING:
    case VGPU_STUCK:
        break;
    case VGPU_ILLEGAL_ADDRESS:
    case VGPU_STACK_OVERFLOW:
        device->fault = cudaErrorIllegalAddress;
        break;
    case VGPU_MISALIGNED_ADDRESS:
        device->fault = cudaErrorMisalignedAddress;
        break;
    case VGPU_ASSERTION_FAILED:
        report_abort(device, ended, cudaErrorAssert, "failed an assert");
        break;
    case VGPU_TRAPPED:
        report_abort(device, ended, cudaErrorLaunchFailure, "reached a trap");
        break;
    case VGPU_FAULTED:
        device->fault = cudaErrorLaunchFailure;
        break;
    case VGPU_DEADLOCK:
        vgpu_stop_deadlocked(device, ended->latest);
        break;
    case VGPU_INTERRUPTED:
        vgpu_stop_interrupted(device, ended->latest);
        break;
    case VGPU_UNSUPPORTED:
        vgpu_stop_unsupported(device, vgpu_unsupported_feature(device->gpu));
        break;
    }
}

// The launch's operation is current.
static void end_launch(vgpu_device *device, launch_work *work, vgpu_grid *ended) {
    vgpu_lineage_count_launch(device, &work->work, ended->launch);
    vgpu_end_launch(ended->launch);
    vgpu_end_operation(device->checks);
    work->latest = ended->launch = NULL;
}

// Whether all other work will follow this: the host is waiting for it, and nothing else that is
// queued can run before it. A long queue is not searched.
static bool comes_before_all_else(const vgpu_queue *queue, const vgpu_work *work) {
    enum { LONGEST_SEARCH = 256 };
    if (!work->awaited || queue->host_function_count > 0)
        return false;
    if (queue->streams_made == 0)
        return true;
    if (queue->pending_count > LONGEST_SEARCH)
        return false;
    const vgpu_work *other;
    TAILQ_FOREACH (other, &queue->pending, link)
        if (other != work && !other->unfinished)
            return false;
    return true;
}

vgpu_turn vgpu_give_grid_turn(vgpu_device *device, vgpu_work *work, vgpu_grid *grid) {
    launch_work *running = (launch_work *)work;
    uint64_t blocks_before = 0;
    if (grid->launch) {
        blocks_before = vgpu_launch_progress(grid->launch).blocks_done;
        vgpu_resume_operation(device->checks, grid->operation);
    } else {
        grid->operation = vgpu_begin_work(device, work);
        grid->began = vgpu_current_operation(device->checks)->began;
        vgpu_set_ancestry(device->checks, grid->ancestry);
        // The members of a family do not all wait for each other.
        if (!running->family && comes_before_all_else(&device->queue, work))
            vgpu_seal_operation(device->checks);
        grid->launch = vgpu_start_launch(device->gpu, grid->kernel, &grid->request);
    }
    running->latest = grid->launch;
    vgpu_confine_to_gpu(device);
    vgpu_outcome outcome = vgpu_run_launch(grid->launch);
    vgpu_end_confinement(device);
    vgpu_count_kernel_claims(device, work);
    if (outcome != VGPU_POLLING && outcome != VGPU_STUCK) {
        take_outcome(device, running, outcome);
        end_launch(device, running, grid);
        return WORK_FINISHED;
    }
    vgpu_pause_operation(device->checks);
    if (vgpu_launch_progress(grid->launch).blocks_done != blocks_before)
        return WORK_ADVANCED;
    return outcome == VGPU_STUCK ? WORK_STUCK : WORK_POLLING;
}

static vgpu_turn run_launch(vgpu_device *device, vgpu_work *work) {
    launch_work *running = (launch_work *)work;
    if (!running->latest) {
        device->latest_launch = work->place;
        vgpu_count_stream(device, work->stream);
        running->started_at = vgpu_seconds(CLOCK_MONOTONIC_COARSE);
    }
    if (!(running->grid.kernel->features & FEATURE_LAUNCHES))
        return vgpu_give_grid_turn(device, work, &running->grid);
    if (!running->family)
        running->family = vgpu_create_family(work, &running->grid);
    return vgpu_run_family(device, work, running->family);
}

void vgpu_abandon_grid(vgpu_device *device, vgpu_work *work, vgpu_grid *grid) {
    vgpu_resume_operation(device->checks, grid->operation);
    end_launch(device, (launch_work *)work, grid);
}

static void abandon_launch(vgpu_device *device, vgpu_work *work) {
    launch_work *abandoned = (launch_work *)work;
    if (abandoned->family)
        vgpu_free_family(device, work, abandoned->family);
    else if (abandoned->grid.launch)
        vgpu_abandon_grid(device, work, &abandoned->grid);
}

vgpu_family *vgpu_running_family(const vgpu_device *device) {
    return ((const launch_work *)device->queue.running)->family;
}

static const vgpu_work_kind LAUNCH = {.run = run_launch, .clean_up = abandon_launch};

const vgpu_launch *vgpu_first_open_launch(const vgpu_device *device) {
    const vgpu_work *work;
    TAILQ_FOREACH (work, &device->queue.pending, link)
        if (work->kind == &LAUNCH && ((const launch_work *)work)->latest)
            return ((const launch_work *)work)->latest;
    return NULL;
}

bool vgpu_launch_may_carry_on(void *context) {
    vgpu_device *device = context;
    const launch_work *running = (const launch_work *)device->queue.running;
    double seconds = vgpu_seconds(CLOCK_MONOTONIC_COARSE) - running->started_at;
    return !device->host_memory.area->interrupt &&
           device->port.carry_on(device->port.context, running->latest, seconds);
}

cudaError_t vgpu_do_launch(vgpu_device *device, const vgpu_command *command, const void *payload) {
    const vgpu_launch_shape *shape = &command->launch;
    const vgpu_function *function = vgpu_function_numbered(device, shape->kernel);
    WELL_FORMED(function != NULL && command->payload_size == function->parameter_bytes);
    vgpu_stream *stream;
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    TRY(vgpu_check_own_stream(device, stream));
    vgpu_launch_request request;
    TRY(vgpu_plan_launch(device, function, shape, &request));

    launch_work *queued = vgpu_needed(calloc(1, sizeof *queued + command->payload_size));
    memcpy(queued->arguments, payload, command->payload_size);
    queued->work.kind = &LAUNCH;
    request.arguments = queued->arguments;
    queued->grid = (vgpu_grid){.kernel = function->kernel, .request = request};
    device->call.name = function->facts->name;
    vgpu_enqueue(device, stream, &queued->work, NULL);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}
