// Fills the registers that hold constants, kernel parameters and special registers.
#include "exec/async/clusters.h"
#include "exec/warp.h"

// In the order of NAMES. Those from MULTIPROCESSOR on differ between blocks.
enum {
    THREAD_INDEX = 0,
    BLOCK_SHAPE = 3,
    GRID_SHAPE = 6,
    LANE = 9,
    WARP,
    MOST_WARP_IDS,
    MULTIPROCESSORS,
    LANES_EQUAL,
    LANES_BELOW,
    LANES_UP_TO,
    LANES_ABOVE,
    LANES_FROM,
    DYNAMIC_SHARED_BYTES,
    SHARED_BYTES,
    WORKSPACE_HIGH,
    WORKSPACE_LOW,
    HAS_CLUSTERS,
    CLUSTER_BLOCKS,
    CLUSTER_SHAPE,
    CLUSTERS = CLUSTER_SHAPE + 3,
    MULTIPROCESSOR = CLUSTERS + 3,
    RANK,
    BLOCK_INDEX,
    BLOCK_IN_CLUSTER = BLOCK_INDEX + 3,
    CLUSTER_INDEX = BLOCK_IN_CLUSTER + 3,
};

static const char *const NAMES[] = {
    "%tid.x",
    "%tid.y",
    "%tid.z",
    "%ntid.x",
    "%ntid.y",
    "%ntid.z",
    "%nctaid.x",
    "%nctaid.y",
    "%nctaid.z",
    "%laneid",
    "%warpid",
    "%nwarpid",
    "%nsmid",
    "%lanemask_eq",
    "%lanemask_lt",
    "%lanemask_le",
    "%lanemask_gt",
    "%lanemask_ge",
    "%dynamic_smem_size",
    "%total_smem_size",
    "%envreg1",
    "%envreg2",
    "%is_explicit_cluster",
    "%cluster_nctarank",
    "%cluster_nctaid.x",
    "%cluster_nctaid.y",
    "%cluster_nctaid.z",
    "%nclusterid.x",
    "%nclusterid.y",
    "%nclusterid.z",
    "%smid",
    "%cluster_ctarank",
    "%ctaid.x",
    "%ctaid.y",
    "%ctaid.z",
    "%cluster_ctaid.x",
    "%cluster_ctaid.y",
    "%cluster_ctaid.z",
    "%clusterid.x",
    "%clusterid.y",
    "%clusterid.z",
};

int vgpu_special_register(const char *name) {
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (!strcmp(name, NAMES[i]))
            return (int)i;
    return -1;
}

static uint32_t special_value(const vgpu_warp *warp, uint32_t number, uint32_t lane) {
    const vgpu_launch *launch = warp->block->launch;
    const vgpu_launch_request *request = &launch->request;
    const uint64_t workspace = launch->grid_workspace ? launch->grid_workspace->address : 0;
    if (number < BLOCK_SHAPE)
        return coordinate(warp->index * LANES + lane, request->block, number);
    if (number < LANE)
        return number < GRID_SHAPE ? request->block[number - BLOCK_SHAPE]
                                   : request->grid[number - GRID_SHAPE];
    if (number >= CLUSTERS)
        return request->grid[number - CLUSTERS] / cluster_extent(launch, number - CLUSTERS);
    if (number >= CLUSTER_SHAPE)
        return cluster_extent(launch, number - CLUSTER_SHAPE);
    const uint32_t values[] = {
        [LANE] = lane,
        [WARP] = warp->index,
        [MOST_WARP_IDS] = MOST_WARPS,
        [MULTIPROCESSORS] = launch->gpu->limits.multiprocessors,
        [LANES_EQUAL] = 1U << lane,
        [LANES_BELOW] = (1U << lane) - 1,
        [LANES_UP_TO] = (2U << lane) - 1,
        [LANES_ABOVE] = -(2U << lane),
        [LANES_FROM] = -(1U << lane),
        [DYNAMIC_SHARED_BYTES] = request->dynamic_shared_bytes,
        [SHARED_BYTES] = request->dynamic_shared_bytes + launch->kernel->facts.shared_bytes,
        [WORKSPACE_HIGH] = workspace >> 32,
        [WORKSPACE_LOW] = workspace,
        [HAS_CLUSTERS] = request->cluster[0] != 0,
        [CLUSTER_BLOCKS] = cluster_size(launch),
    };
    return values[number];
}

static uint32_t block_value(const vgpu_block *block, uint32_t number) {
    const vgpu_launch *launch = block->launch;
    if (number == MULTIPROCESSOR)
        return block->index % launch->gpu->limits.multiprocessors;
    if (number == RANK) {
        uint32_t rank = 0;
        for (uint32_t axis = 3; axis--;)
            rank =
                rank * cluster_extent(launch, axis) + block_value(block, BLOCK_IN_CLUSTER + axis);
        return rank;
    }
    const uint32_t axis = (number - BLOCK_INDEX) % 3;
    const uint32_t position = coordinate(block->index, launch->request.grid, axis);
    if (number < BLOCK_IN_CLUSTER)
        return position;
    return number < CLUSTER_INDEX ? position % cluster_extent(launch, axis)
                                  : position / cluster_extent(launch, axis);
}

static uint64_t preset_value(const vgpu_warp *warp, const vgpu_preset *preset) {
    const vgpu_block *block = warp->block;
    uint64_t value = 0;
    if (preset->kind == PRESET_CONSTANT)
        return preset->value;
    if (preset->kind == PRESET_PARAMETERS_ADDRESS)
        return block->launch->parameters->address;
    if (preset->kind == PRESET_PARAMETER) {
        memcpy(&value, block->launch->parameters->bytes + preset->value, preset->size);
        return extend(value, 8 * preset->size, preset->is_signed);
    }
    return in_block_of_rank(preset->value, block->rank);
}

HOT void fill_words(uint32_t lanes[LANES], uint32_t value) {
    FOR_EACH_VECTOR (i, LANES)
        *(vgpu_vector *)(lanes + i) = (vgpu_vector){0} + value;
}

HOT void broadcast(vgpu_warp *warp, vgpu_slot slot, uint64_t value) {
    uint32_t *lanes = register_at(warp, slot.offset);
    if (slot.bits == 1)
        *lanes = value ? ALL_LANES : 0;
    else if (slot.bits == 64)
        FOR_ALL_LANES (lane)
            set_lane(lanes, lane, true, value);
    else
        fill_words(lanes, value);
}

static void fill(vgpu_warp *warp, const vgpu_preset *preset) {
    uint32_t *lanes = register_at(warp, preset->slot.offset);
    if (preset->kind == PRESET_SPECIAL) {
        FOR_ALL_LANES (lane)
            lanes[lane] = special_value(warp, preset->value, lane);
        return;
    }
    broadcast(warp, preset->slot, preset_value(warp, preset));
}

bool vgpu_differs_between_blocks(const vgpu_preset *preset) {
    return preset->kind == PRESET_SPECIAL && preset->value >= MULTIPROCESSOR;
}

void vgpu_fill_launch_presets(vgpu_warp *warp) {
    const vgpu_presets presets = warp->block->launch->kernel->launch_presets;
    for (uint32_t i = 0; i < presets.count; i++)
        fill(warp, &presets.items[i]);
}

// Each value takes a division, so it is worked out once for all warps.
void vgpu_fill_block_presets(vgpu_block *block) {
    const vgpu_presets presets = block->launch->kernel->block_presets;
    for (uint32_t i = 0; i < presets.count; i++) {
        const uint32_t value = block_value(block, presets.items[i].value);
        const uint32_t offset = presets.items[i].slot.offset;
        FOR_EACH_WARP (warp, block->warps, block->warp_count)
            fill_words(register_at(warp, offset), value);
    }
}
