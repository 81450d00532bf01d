// Launches: nvcc's calls behind <<< >>>, and the ones that programs make themselves.
#include <inttypes.h>

#include "runtime/core/guards.h"
#include "runtime/core/in_flight.h"
#include "runtime/core/limits.h"
#include "runtime/core/order.h"
#include "runtime/report/process.h"
#include "runtime/report/report.h"

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    bool cooperative;
} configuration;

static cudaError_t fail_shape(const char *cause, const char *kernel, const char *what, dim3 size) {
    // CUDA 13 changed the code.
    vgpu_failure failure = {vgpu_toolkit_major() >= 13 ? cudaErrorInvalidValue
                                                       : cudaErrorInvalidConfiguration,
                            SEVERITY_ERROR, cause};
    return vgpu_fail(&failure, "`%s` did not run, because its %s is %u x %u x %u", kernel, what,
                     size.x, size.y, size.z);
}

// Saturates, so that no shape passes by overflowing.
static uint64_t volume(dim3 size) {
    uint64_t product;
    return __builtin_mul_overflow((uint64_t)size.x * size.y, size.z, &product) ? UINT64_MAX
                                                                               : product;
}

static cudaError_t check_shape(const char *kernel, dim3 grid, dim3 block) {
    if (volume(grid) == 0)
        return fail_shape("Integer division rounds down: use (n + size - 1) / size blocks, and "
                          "skip the launch when n is 0. An unused dimension is 1, not 0.",
                          kernel, "grid", grid);
    if (volume(block) == 0 || volume(block) > VGPU_THREADS_PER_BLOCK || block.z > VGPU_BLOCK_DEPTH)
        return fail_shape("A block has 1 to 1024 threads in all, and at most 64 along z. The grid "
                          "comes first: <<<blocks, threads>>>.",
                          kernel, "block", block);
    if (grid.x > VGPU_GRID_WIDTH || grid.y > VGPU_GRID_HEIGHT || grid.z > VGPU_GRID_HEIGHT)
        return fail_shape("A grid has at most 2147483647 blocks along x, and 65535 along y and z. "
                          "A negative number counts as a huge one.",
                          kernel, "grid", grid);
    return cudaSuccess;
}

static const vgpu_failure over_launch_bounds = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                                "Use smaller blocks, or raise __launch_bounds__."};
static const vgpu_failure too_many_registers = {
    cudaErrorLaunchOutOfResources, SEVERITY_ERROR,
    "A block has 65536 registers. Use smaller blocks, or give the kernel "
    "__launch_bounds__(threads) so that the compiler uses fewer."};
static const vgpu_failure too_much_shared_memory = {
    cudaErrorInvalidValue, SEVERITY_ERROR,
    "The third launch parameter is shared memory in bytes, and the stream is the fourth. A block "
    "has 48 KiB in all, or 64 KiB after cudaFuncSetAttribute."};
static const vgpu_failure too_many_to_cooperate = {
    cudaErrorCooperativeLaunchTooLarge, SEVERITY_ERROR,
    "All blocks of a cooperative launch must fit on the device at once. Multiply "
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor by the number of multiprocessors."};

static cudaError_t check_resources(const vgpu_function *function, const configuration *asked) {
    const vgpu_kernel_facts *facts = function->facts;
    int threads = (int)volume(asked->block);
    if (facts->max_threads && threads > (int)facts->max_threads)
        return vgpu_fail(&over_launch_bounds, "`%s` allows %u threads in a block, not %d",
                         facts->name, facts->max_threads, threads);
    if (threads > vgpu_threads_with_registers(function))
        return vgpu_fail(&too_many_registers, "`%s` needs %d registers for each of %d threads",
                         facts->name, function->registers, threads);
    if (asked->shared_bytes > (size_t)function->max_dynamic_shared_bytes)
        return vgpu_fail(&too_much_shared_memory,
                         "`%s` has room for %d bytes of dynamic shared memory, not %zu",
                         facts->name, function->max_dynamic_shared_bytes, asked->shared_bytes);
    uint64_t room =
        vgpu_resident_blocks(function, threads, asked->shared_bytes) * VGPU_MULTIPROCESSORS;
    if (asked->cooperative && volume(asked->grid) > room)
        return vgpu_fail(&too_many_to_cooperate, "%" PRIu64 " blocks of `%s` fit, not %" PRIu64,
                         room, facts->name, volume(asked->grid));
    return cudaSuccess;
}

static void report_abort(cudaError_t code, const char *reason) {
    vgpu_finding_key key = {FINDING_API,
                            SEVERITY_ERROR,
                            "That ends the kernel, and every later CUDA call fails.",
                            {{0}, vgpu_call_place()}};
    const char *kernel;
    vgpu_running(&kernel, &key.places[0]);
    vgpu_add_finding(vgpu_the_checks, &key, 1, "`%s` failed (%s): a thread %s.", kernel,
                     cudaGetErrorString(code), reason);
    vgpu_set_fault(code);
}

// The checkers have already explained a bad address.
static void take_outcome(vgpu_outcome outcome) {
    switch (outcome) {
    case VGPU_FINISHED:
        break;
    case VGPU_STACK_OVERFLOW:
    case VGPU_ILLEGAL_ADDRESS:
        vgpu_set_fault(cudaErrorIllegalAddress);
        break;
    case VGPU_MISALIGNED_ADDRESS:
        vgpu_set_fault(cudaErrorMisalignedAddress);
        break;
    case VGPU_ASSERTION_FAILED:
        report_abort(cudaErrorAssert, "failed an assert");
        break;
    case VGPU_TRAPPED:
        report_abort(cudaErrorLaunchFailure, "reached a trap");
        break;
    case VGPU_POLLING:
    case VGPU_STUCK:
    case VGPU_DEADLOCK:
    case VGPU_INTERRUPTED:
        vgpu_stop_endless();
    case VGPU_UNSUPPORTED:
        vgpu_stop_unsupported(vgpu_unsupported_feature(vgpu_the_gpu));
    }
}

static void run(const vgpu_function *function, const configuration *asked, void **arguments,
                vgpu_stream *stream) {
    vgpu_launch_request request = {{asked->grid.x, asked->grid.y, asked->grid.z},
                                   {asked->block.x, asked->block.y, asked->block.z},
                                   asked->shared_bytes,
                                   NULL,
                                   asked->cooperative};
    vgpu_report.latest_launch = vgpu_call_place();
    vgpu_count_stream(stream);
    vgpu_begin_work(stream, function->facts->name);
    vgpu_interpreting = true;
    vgpu_outcome outcome = vgpu_run_to_the_end(function->kernel, request, arguments);
    vgpu_interpreting = false;
    vgpu_end_kernel(stream);
    take_outcome(outcome);
}

// A <<< >>> is pushed from the program's own line, which spares unwinding past nvcc's stubs.
// They nest, because evaluating a kernel's arguments may launch another.
typedef struct pushed {
    struct pushed *outer;
    configuration asked;
    vgpu_place place;
} pushed;

static _Thread_local pushed *innermost;
static _Thread_local vgpu_place popped_at;

static cudaError_t launch(const void *kernel, configuration asked, void **arguments) {
    CALL_NAMED("The launch");
    if (popped_at.file)
        vgpu_set_call_place(popped_at);
    popped_at.file = NULL;
    TRY(vgpu_surfaced_fault());
    vgpu_function *function;
    vgpu_stream *stream;
    TRY(vgpu_find_function(kernel, &function));
    TRY(vgpu_find_stream(asked.stream, &stream));
    TRY(check_shape(function->facts->name, asked.grid, asked.block));
    TRY(check_resources(function, &asked));
    REQUIRE(arguments != NULL || function->facts->parameter_count == 0);
    if (!vgpu_has_faulted())
        run(function, &asked, arguments, stream);
    return cudaSuccess;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    CALL();
    innermost =
        NEW(pushed, innermost, {grid, block, shared_bytes, stream, false}, vgpu_call_place());
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
    static const vgpu_failure unconfigured = {cudaErrorMissingConfiguration, SEVERITY_ERROR,
                                              "Write kernel<<<blocks, threads>>>(arguments)."};
    CALL_NAMED("The launch");
    pushed *popped = innermost;
    if (!popped)
        return vgpu_fail(&unconfigured, "a kernel was called like a host function");
    *grid = popped->asked.grid;
    *block = popped->asked.block;
    *shared_bytes = popped->asked.shared_bytes;
    *stream = popped->asked.stream;
    popped_at = popped->place;
    innermost = popped->outer;
    free(popped);
    return cudaSuccess;
}

// A kernel's handle is its host address, so every call accepts either.
cudaError_t cudaGetKernel(const void **handle, const void *kernel) {
    *handle = kernel;
    return cudaSuccess;
}
extern __typeof__(cudaGetKernel) __cudaGetKernel __attribute__((alias("cudaGetKernel")));

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    return launch(kernel, (configuration){grid, block, shared_bytes, stream, false}, arguments);
}
ALSO_NAMED(cudaLaunchKernel, ptsz);
extern __typeof__(cudaLaunchKernel) __cudaLaunchKernel __attribute__((alias("cudaLaunchKernel")));
ALSO_NAMED(__cudaLaunchKernel, ptsz);

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    return launch(kernel, (configuration){grid, block, shared_bytes, stream, true}, arguments);
}
ALSO_NAMED(cudaLaunchCooperativeKernel, ptsz);

// The other attributes are hints.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments) {
    configuration asked = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                           config->stream, false};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == cudaLaunchAttributeCooperative)
            asked.cooperative = config->attrs[i].val.cooperative;
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            vgpu_stop_unsupported("thread block clusters");
    }
    return launch(kernel, asked, arguments);
}
ALSO_NAMED(cudaLaunchKernelExC, ptsz);
