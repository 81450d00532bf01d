#include "check/ancestry.h"

#include "check/order.h"

void vgpu_add_launching_thread(vgpu_vector_clock **clock, const vgpu_warp *warp, uint32_t lane) {
    vgpu_causality released = {0};
    vgpu_release_into(&released, warp, 1U << lane, true);
    vgpu_vector_join(clock, released.known.acquired);
    vgpu_vector_join(clock, released.known.own);
    vgpu_clear_causality(&released);
}

void vgpu_add_whole_launch(vgpu_vector_clock **clock, uint32_t began) {
    vgpu_vector_raise(clock, actor_of_launch(began), (vgpu_epoch){.time = UINT32_MAX});
}
