#include "exec/variants.h"

#include <stdlib.h>

extern const vgpu_variant vgpu_variant_plain, vgpu_variant_avx2, vgpu_variant_avx512;

// WB_VGPU_VECTORS=plain or avx2 holds it back, so that one machine can test all three.
const vgpu_variant *vgpu_widest_variant(void) {
#ifdef __x86_64__
    const char *limit = getenv("WB_VGPU_VECTORS");
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi2") && !(limit && !strcmp(limit, "plain"));
    bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && !(limit && !strcmp(limit, "avx2"));
    if (avx2)
        return avx512 ? &vgpu_variant_avx512 : &vgpu_variant_avx2;
#endif
    return &vgpu_variant_plain;
}
