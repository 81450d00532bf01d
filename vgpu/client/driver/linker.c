// cuLink*. Every input is reduced to its PTX, and the device links those units by name.
#include <stdio.h>

#include "client/driver/jit.h"
#include "client/report/process.h"

// A CUlinkState is the address of one.
typedef struct {
    vgpu_link_job job;
    FILE *units; // writes to `ptx`
    vgpu_bytes ptx, image;
} link_state;

static vgpu_map states; // by address

static cudaError_t check_state(const link_state *state) {
    static const vgpu_failure stale = {cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
                                       "Pass what cuLinkCreate gave, until cuLinkDestroy."};
    if (!vgpu_map_get(&states, (uintptr_t)state))
        return vgpu_fail(&stale, "the link has been destroyed, or was never created");
    return cudaSuccess;
}

static cudaError_t create(vgpu_jit_options options, link_state **created) {
    REQUIRE(created != NULL);
    TRY(vgpu_check_jit_options(options));
    link_state *state = *created = NEW(link_state, .job.options = options);
    state->units = vgpu_needed(open_memstream(&state->ptx.bytes, &state->ptx.size));
    vgpu_map_put(&states, (uintptr_t)state, state);
    return cudaSuccess;
}

static cudaError_t add_data(link_state *state, CUjitInputType type, const void *image, size_t size,
                            const char *name) {
    TRY(check_state(state));
    if (type != CU_JIT_INPUT_PTX && type != CU_JIT_INPUT_CUBIN && type != CU_JIT_INPUT_FATBINARY)
        vgpu_stop_unsupported("cuLinkAddData or cuLinkAddFile for host objects, libraries or NVVM");
    vgpu_fatbin code;
    bool was_assembled;
    TRY(vgpu_read_image(image, size, &code, &was_assembled));
    const cudaError_t status =
        vgpu_add_to_link(&state->job, code.ptx, name && *name ? name : "input");
    if (status == cudaSuccess)
        fprintf(state->units, "%s\n", code.ptx);
    vgpu_free_fatbin(&code);
    return status;
}

static cudaError_t add_file(link_state *state, CUjitInputType type, const char *path) {
    vgpu_bytes file;
    TRY(vgpu_read_image_file(path, &file));
    const cudaError_t status = add_data(state, type, file.bytes, file.size, path);
    free(file.bytes);
    return status;
}

// Without nvJitLink, the image is the units' text. A card's driver has no better code for an
// undefined name than "unknown".
static cudaError_t complete(link_state *state, void **image, size_t *size) {
    TRY(check_state(state));
    vgpu_bytes cubin;
    TRY(vgpu_complete_link(&state->job, cudaErrorUnknown, &cubin));
    vgpu_finish_logs(state->job.options);
    fflush(state->units);
    free(state->image.bytes);
    const size_t text_size = state->ptx.size + 1;
    state->image = cubin.bytes ? vgpu_cubin_with_ptx(cubin, state->ptx.bytes)
                               : (vgpu_bytes){vgpu_clone(state->ptx.bytes, text_size), text_size};
    free(cubin.bytes);
    if (size)
        *size = state->image.size;
    return GIVE(image, state->image.bytes);
}

static cudaError_t destroy(link_state *state) {
    TRY(check_state(state));
    vgpu_map_remove(&states, (uintptr_t)state);
    vgpu_end_link(&state->job);
    fclose(state->units);
    free(state->ptx.bytes);
    free(state->image.bytes);
    free(state);
    return cudaSuccess;
}

DRIVER_CALL(cuLinkCreate_v2, NEEDS_CONTEXT,
            (unsigned count, CUjit_option *names, void **values, link_state **created),
            create((vgpu_jit_options){count, names, values}, created))
// An input's own options only tune its compilation.
DRIVER_CALL(cuLinkAddData_v2, NEEDS_INIT,
            (link_state * state, CUjitInputType type, void *image, size_t size, const char *name),
            add_data(state, type, image, size, name))
DRIVER_CALL(cuLinkAddFile_v2, NEEDS_INIT,
            (link_state * state, CUjitInputType type, const char *path),
            add_file(state, type, path))
DRIVER_ALIAS(cuLinkCreate_v2, cuLinkCreate)
DRIVER_ALIAS(cuLinkAddData_v2, cuLinkAddData)
DRIVER_ALIAS(cuLinkAddFile_v2, cuLinkAddFile)
DRIVER_CALL(cuLinkComplete, NEEDS_INIT, (link_state * state, void **image, size_t *size),
            complete(state, image, size))
DRIVER_CALL(cuLinkDestroy, NEEDS_INIT, (link_state * state), destroy(state))
