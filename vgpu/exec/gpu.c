#include "exec/gpu.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "exec/pattern.h"
#include "exec/variants.h"

// As a float of any size, these bytes are finite and far from zero.
enum { SHARED_JUNK = 0x4B };

// Most kernels use few of its pages, and the others then take no memory.
vgpu_pattern_cache *vgpu_new_pattern_cache(void) {
    return vgpu_needed(vgpu_map_zeros(sizeof(vgpu_pattern_cache)));
}

void vgpu_free_pattern_cache(vgpu_pattern_cache *cache) {
    if (cache)
        munmap(cache, sizeof *cache);
}

vgpu_gpu *vgpu_create_gpu(vgpu_limits limits, vgpu_hooks hooks, struct vgpu_checks *checks) {
    vgpu_gpu *gpu = vgpu_needed(malloc(sizeof *gpu));
    *gpu = (vgpu_gpu){.limits = limits, .hooks = hooks, .checks = checks};
    gpu->variant = vgpu_widest_variant();
    gpu->patterns = vgpu_new_pattern_cache();
    gpu->shared_junk = SHARED_JUNK;
    vgpu_create_address_space(gpu);
    return gpu;
}

void vgpu_destroy_gpu(vgpu_gpu *gpu) {
    vgpu_free_launches(gpu);
    vgpu_destroy_address_space(gpu);
    vgpu_free_modules(gpu);
    if (gpu->output.stream) {
        fclose(gpu->output.stream);
        free(gpu->output.text);
    }
    vgpu_free_pattern_cache(gpu->patterns);
    free(gpu);
}

const char *vgpu_unsupported_feature(const vgpu_gpu *gpu) {
    return gpu->unsupported_feature;
}

void vgpu_set_unsupported_feature(vgpu_gpu *gpu, const char *what, const char *name) {
    snprintf(gpu->unsupported_feature, sizeof gpu->unsupported_feature, "%s%s", what, name);
}
