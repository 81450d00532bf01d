#include "exec/gpu.h"

#include <stdlib.h>

#include "exec/pattern.h"
#include "exec/variants.h"

// As a float of any size, these bytes are finite and far from zero.
enum { SHARED_JUNK = 0x4B };

vgpu_pattern_cache *vgpu_new_pattern_cache(void) {
    vgpu_pattern_cache *cache =
        vgpu_needed(aligned_alloc(alignof(vgpu_pattern_cache), sizeof *cache));
    cache->count = 0;
    memset(cache->slots, 0, sizeof cache->slots);
    memset(cache->scratch, 0, sizeof cache->scratch);
    memset(cache->walks, 0, sizeof cache->walks);
    memset(cache->kept_permits, 0, sizeof cache->kept_permits);
    cache->permit_era = 0;
    return cache;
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
    free(gpu->patterns);
    free(gpu);
}

const char *vgpu_unsupported_feature(const vgpu_gpu *gpu) {
    return gpu->unsupported_feature;
}

void vgpu_set_unsupported_feature(vgpu_gpu *gpu, const char *what, const char *name) {
    snprintf(gpu->unsupported_feature, sizeof gpu->unsupported_feature, "%s%s", what, name);
}
