// The instructions of thread block clusters.
#include "exec/async/clusters.h"

#include "exec/decode/decoder.h"

// barrier.cluster.arrive        barrier.cluster.wait
void vgpu_decode_cluster_barrier(vgpu_decoder *d) {
    d->kernel->features |= FEATURE_CLUSTERS;
    vgpu_take(d, "aligned");
    if (vgpu_need_one_of(d, "arrive wait") == 0) {
        const bool is_relaxed = vgpu_take_one_of(d, "release relaxed") == 1;
        vgpu_emit(d, vgpu_arrive_in_cluster)->immediate = !is_relaxed;
        return;
    }
    vgpu_take(d, "acquire");
    vgpu_instruction *wait = vgpu_emit(d, NULL);
    wait->control = CONTROL_WAIT;
    wait->immediate = WAIT_FOR_CLUSTER;
    vgpu_emit(d, vgpu_pass_cluster_barrier);
}

static void emit_on_address(vgpu_decoder *d, vgpu_handler *run, uint32_t result, uint32_t rank) {
    const uint32_t operands[] = {result, vgpu_source(d, vgpu_operand(d, 1), BITS_TYPE(64)), rank};
    memcpy(vgpu_emit(d, run)->operands, operands, sizeof operands);
}

// mapa result, address, rank        getctarank rank, address
void vgpu_decode_rank(vgpu_decoder *d) {
    const ptx_type type = vgpu_take_type(d);
    d->kernel->features |= FEATURE_CLUSTERS | FEATURE_DISTRIBUTED;
    vgpu_take(d, "shared::cluster");
    if (vgpu_opcode_is(d, "getctarank")) {
        emit_on_address(d, vgpu_rank_of_address, vgpu_target(d, vgpu_operand(d, 0), BITS_TYPE(32)),
                        0);
        return;
    }
    const uint32_t mapped = vgpu_temporary(d, 64);
    emit_on_address(d, vgpu_map_to_rank, mapped, vgpu_source(d, vgpu_operand(d, 2), BITS_TYPE(32)));
    vgpu_apply(d, type.bits == 64 ? "mov_b64" : "cvt_u32_u64",
               vgpu_target(d, vgpu_operand(d, 0), type), mapped, 0, 0);
}

// isspacep.shared::cluster result, address
void vgpu_decode_cluster_space_test(vgpu_decoder *d) {
    emit_on_address(d, vgpu_test_cluster_space, vgpu_target(d, vgpu_operand(d, 0), PREDICATE_TYPE),
                    0);
}
