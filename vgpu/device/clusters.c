#include "device/clusters.h"

#include <inttypes.h>
#include <sys/param.h>

#include "device/client.h"
#include "device/commands.h"

// With clusters, a multiprocessor holds no more blocks than this, as measured on an H200.
enum { MOST_BLOCKS_PER_MULTIPROCESSOR = 8 };

static bool is_given(const uint32_t size[3]) {
    return size[0] || size[1] || size[2];
}

static uint32_t largest_cluster(const vgpu_profile *card, const vgpu_function *function) {
    const int32_t blocks =
        function->clusters.may_be_large ? card->cluster_blocks_after_opt_in : card->cluster_blocks;
    return MAX(blocks, 1);
}

static cudaError_t check_size(vgpu_device *device, const vgpu_function *function,
                              const uint32_t grid[3], const uint32_t cluster[3]) {
    static const vgpu_failure uneven = {
        cudaErrorInvalidClusterSize, SEVERITY_ERROR,
        "The grid is counted in blocks, and must be a whole number of clusters along each axis: "
        "round it up. An unused dimension of a cluster is 1, not 0."};
    static const vgpu_failure too_large = {
        cudaErrorInvalidClusterSize, SEVERITY_ERROR,
        "Clusters need compute capability 9.0, where one has at most 8 blocks, or 16 with "
        "cudaFuncAttributeNonPortableClusterSizeAllowed. The third argument of __launch_bounds__ "
        "can lower that."};
    const vgpu_kernel_facts *facts = function->facts;
    uint64_t blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (!cluster[axis] || grid[axis] % cluster[axis])
            return vgpu_fail(device, &uneven,
                             "clusters of %u x %u x %u blocks do not fill the grid of `%s`, which "
                             "is %u x %u x %u",
                             cluster[0], cluster[1], cluster[2], facts->name, grid[0], grid[1],
                             grid[2]);
        blocks = MIN(blocks * cluster[axis], UINT32_MAX);
    }
    const uint32_t most =
        MIN(largest_cluster(&device->profile, function), facts->max_cluster_blocks ?: UINT32_MAX);
    if (blocks > most)
        return vgpu_fail(device, &too_large, "a cluster of `%s` can have %u blocks, not %" PRIu64,
                         facts->name, most, blocks);
    return cudaSuccess;
}

cudaError_t vgpu_apply_block_size(vgpu_device *device, const vgpu_kernel_facts *facts,
                                  vgpu_launch_shape *shape) {
    static const vgpu_failure differs = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "A kernel with __block_size__, or .reqntid in its PTX, always has blocks of that shape. "
        "Launch it with that shape, or with blocks of 1 to stand for it."};
    static const uint32_t UNSTATED[3] = {1, 1, 1};
    const uint32_t *own = facts->block, *asked = shape->block;
    if (!is_given(own))
        return cudaSuccess;
    if (memcmp(asked, own, sizeof shape->block) != 0 &&
        memcmp(asked, UNSTATED, sizeof shape->block) != 0)
        return vgpu_fail(device, &differs, "`%s` has blocks of %u x %u x %u, not %u x %u x %u",
                         facts->name, own[0], own[1], own[2], asked[0], asked[1], asked[2]);
    memcpy(shape->block, own, sizeof shape->block);
    for (int axis = 0; facts->grid_counts_clusters && axis < 3; axis++)
        shape->grid[axis] = MIN((uint64_t)shape->grid[axis] * facts->cluster[axis], UINT32_MAX);
    return cudaSuccess;
}

cudaError_t vgpu_choose_clusters(vgpu_device *device, const vgpu_function *function,
                                 const vgpu_launch_shape *shape, uint32_t cluster[3]) {
    static const vgpu_failure differs = {
        cudaErrorInvalidClusterSize, SEVERITY_ERROR,
        "A kernel with __cluster_dims__ always has clusters of that size. Leave out either that or "
        "cudaLaunchAttributeClusterDimension."};
    const uint32_t *own = function->clusters.size, *asked = shape->cluster;
    if (is_given(own) && is_given(asked) && memcmp(own, asked, sizeof shape->cluster) != 0)
        return vgpu_fail(device, &differs, "`%s` has clusters of %u x %u x %u, not %u x %u x %u",
                         function->facts->name, own[0], own[1], own[2], asked[0], asked[1],
                         asked[2]);
    memcpy(cluster, is_given(own) ? own : asked, sizeof shape->cluster);
    return is_given(cluster) ? check_size(device, function, shape->grid, cluster) : cudaSuccess;
}

cudaError_t vgpu_set_cluster_attribute(vgpu_device *device, vgpu_function *function,
                                       uint32_t attribute, int value) {
    static const vgpu_failure fixed = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "Pass a cudaFuncAttribute that can be set. A cluster's size can be set only for a kernel "
        "without __cluster_dims__."};
    const uint32_t axis = attribute - cudaFuncAttributeRequiredClusterWidth;
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
        function->clusters.may_be_large = value != 0;
    else if (attribute == cudaFuncAttributeClusterSchedulingPolicyPreference)
        function->clusters.policy = value;
    else if (axis < 3 && value >= 0 && !is_given(function->facts->cluster))
        function->clusters.size[axis] = value;
    else
        return vgpu_fail(device, &fixed, "attribute %u of `%s` cannot be set to %d", attribute,
                         function->facts->name, value);
    return cudaSuccess;
}

// A card's multiprocessors come in groups that no cluster can span, so it fits a few less.
cudaError_t vgpu_do_cluster_occupancy(vgpu_device *device, const vgpu_command *command,
                                      NO_PAYLOAD) {
    static const vgpu_failure bad_block = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                           "Fill in the configuration as for the launch."};
    const vgpu_profile *card = &device->profile;
    vgpu_launch_shape shape = command->launch;
    const vgpu_function *function = vgpu_function_numbered(device, shape.kernel);
    WELL_FORMED(function != NULL);
    TRY(vgpu_apply_block_size(device, function->facts, &shape));
    const double threads = (double)shape.block[0] * shape.block[1] * shape.block[2];
    if (threads < 1 || threads > card->threads_per_block)
        return vgpu_fail(device, &bad_block, "a block cannot have %.0f threads", threads);
    uint32_t cluster[3] = {0};
    TRY(vgpu_choose_clusters(device, function, &shape, cluster));
    const int resident = vgpu_resident_blocks(card, function, (int)threads, shape.shared_bytes);
    const uint32_t blocks = MIN(resident, MOST_BLOCKS_PER_MULTIPROCESSOR) * card->multiprocessors;
    device->reply.values[0] =
        is_given(cluster) ? blocks / (cluster[0] * cluster[1] * cluster[2]) : 0;
    device->reply.values[1] = MIN(blocks, largest_cluster(card, function));
    return cudaSuccess;
}
