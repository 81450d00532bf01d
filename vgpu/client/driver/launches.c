// Launching a function, with its arguments one by one or packed in a buffer.
#include <sys/param.h>

#include "client/driver/modules.h"

// Where each parameter lies in a packed buffer. The offsets are for the caller to free.
typedef struct {
    const vgpu_host_kernel *kernel;
    uint32_t *offsets;
    size_t size;
} parameter_layout;

static cudaError_t find_layout(const void *handle, parameter_layout *layout) {
    const vgpu_module_function *function;
    vgpu_host_kernel *kernel;
    TRY(vgpu_check_function(handle, &function));
    TRY(vgpu_find_host_kernel(handle, &kernel));
    vgpu_command command = vgpu_new_command(COMMAND_PARAMETER_OFFSETS);
    command.kernel.number = kernel->number;
    TRY(vgpu_ask(&command, NULL).status);
    const uint32_t count = kernel->parameter_count;
    *layout = (parameter_layout){.kernel = kernel};
    if (count > 0) {
        layout->offsets = vgpu_clone(vgpu_link.payload, vgpu_link.payload_size);
        layout->size = layout->offsets[count - 1] + kernel->parameter_sizes[count - 1];
    }
    return cudaSuccess;
}

// Programs count the parameters by asking until this fails.
static cudaError_t get_parameter(const void *handle, size_t index, size_t *offset, size_t *size) {
    parameter_layout layout;
    TRY(find_layout(handle, &layout));
    const bool exists = index < layout.kernel->parameter_count;
    if (exists && offset)
        *offset = layout.offsets[index];
    if (exists && size)
        *size = layout.kernel->parameter_sizes[index];
    free(layout.offsets);
    return exists ? cudaSuccess : cudaErrorInvalidValue;
}

DRIVER_CALL(cuFuncGetParamInfo, NEEDS_INIT, (void *f, size_t index, size_t *offset, size_t *size),
            get_parameter(f, index, offset, size))
DRIVER_ALIAS(cuFuncGetParamInfo, cuKernelGetParamInfo)

static cudaError_t read_extra(void **extra, const char **buffer, size_t *size) {
    *buffer = NULL;
    *size = 0;
    for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) {
            *buffer = extra[1];
            continue;
        }
        REQUIRE(*extra == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1] != NULL);
        *size = *(const size_t *)extra[1];
    }
    REQUIRE(*buffer != NULL || *size == 0);
    return cudaSuccess;
}

// A card refuses a buffer that is too long, even by a structure's padding, but takes a short one.
static cudaError_t check_buffer_size(size_t size, size_t wanted) {
    static const char CAUSE[] =
        "The buffer holds the kernel's parameters in order, each at a multiple of its alignment, "
        "and its size ends with the last of them.";
    static const vgpu_failure too_long = {cudaErrorLaunchOutOfResources, SEVERITY_ERROR, CAUSE};
    static const vgpu_host_finding too_short = {FINDING_API, SEVERITY_ERROR, .cause = CAUSE};
    if (size > wanted)
        return vgpu_fail(&too_long, "the kernel takes %zu bytes of arguments, not %zu", wanted,
                         size);
    if (size < wanted)
        vgpu_report(&too_short,
                    "The launch gives %zu bytes of arguments, but the kernel takes %zu.", size,
                    wanted);
    return cudaSuccess;
}

static cudaError_t launch_packed(const cudaLaunchConfig_t *config, const void *handle,
                                 void **extra) {
    const char *given;
    size_t size;
    parameter_layout layout;
    TRY(read_extra(extra, &given, &size));
    TRY(find_layout(handle, &layout));
    char *buffer = vgpu_needed(calloc(layout.size + 1, 1));
    void **arguments = vgpu_needed(calloc(layout.kernel->parameter_count + 1, sizeof *arguments));
    if (given)
        memcpy(buffer, given, MIN(size, layout.size));
    for (uint32_t i = 0; i < layout.kernel->parameter_count; i++)
        arguments[i] = buffer + layout.offsets[i];
    const cudaError_t status =
        THEN(check_buffer_size(size, layout.size), cudaLaunchKernelExC(config, handle, arguments));
    free(arguments);
    free(buffer);
    free(layout.offsets);
    return status;
}

// The two APIs lay out a launch's attributes alike.
static cudaError_t launch(const CUlaunchConfig *asked, cudaStream_t default_stream,
                          const void *handle, void **arguments, void **extra) {
    const vgpu_module_function *function;
    REQUIRE(asked != NULL && (arguments == NULL || extra == NULL));
    TRY(vgpu_check_function(handle, &function));
    const cudaLaunchConfig_t config = {{asked->gridDimX, asked->gridDimY, asked->gridDimZ},
                                       {asked->blockDimX, asked->blockDimY, asked->blockDimZ},
                                       asked->sharedMemBytes,
                                       OR_DEFAULT(asked->hStream),
                                       (cudaLaunchAttribute *)asked->attrs,
                                       asked->numAttrs};
    return extra ? launch_packed(&config, handle, extra)
                 : cudaLaunchKernelExC(&config, handle, arguments);
}

#define SHAPE_PARAMETERS                                                                           \
    unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,         \
        unsigned block_z, unsigned shared_bytes, CUstream stream
#define SHAPE_WITH(attributes, count)                                                              \
    (&(CUlaunchConfig){grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,    \
                       attributes, count})

static CUlaunchAttribute cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};

ORDERED_CALL(cuLaunchKernel, _ptsz, (void *f, SHAPE_PARAMETERS, void **arguments, void **extra),
             launch(SHAPE_WITH(NULL, 0), default_stream, f, arguments, extra))
ORDERED_CALL(cuLaunchCooperativeKernel, _ptsz, (void *f, SHAPE_PARAMETERS, void **arguments),
             launch(SHAPE_WITH(&cooperative, 1), default_stream, f, arguments, NULL))
ORDERED_CALL(cuLaunchKernelEx, _ptsz,
             (const CUlaunchConfig *config, void *f, void **arguments, void **extra),
             launch(config, default_stream, f, arguments, extra))
