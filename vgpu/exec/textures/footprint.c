#include "exec/textures/footprint.h"

#include <math.h>
#include <sys/param.h>

#include "exec/textures/cubemaps.h"
#include "exec/textures/levels.h"

// A sample's place in one level, with a cubemap's face already chosen.
typedef struct {
    const vgpu_sampler *sampler;
    const vgpu_sample *sample;
    vgpu_image image;
    float coordinates[3];
    bool is_normalized, filters;
    uint32_t slice; // unless the image is 3D
} placement;

// Along one axis: a texel, and the weight of the one after it.
typedef struct {
    int64_t index;
    uint32_t fraction;
} position;

static vgpu_address_mode mode_of(const placement *at, int axis) {
    const vgpu_address_mode mode = at->sampler->address_modes[axis];
    return at->is_normalized || mode == ADDRESS_BORDER ? mode : ADDRESS_CLAMP;
}

static bool is_seamless(const placement *at) {
    return vgpu_is_cubemap(at->image.geometry) && at->sampler->is_seamless && at->filters;
}

// The larger the image, the more bits a normalized coordinate keeps after the point.
static double normalized_scale(const vgpu_image *image) {
    const uint32_t depth = image->geometry == GEOMETRY_3D ? 2 * image->size[2] : 0;
    const uint32_t longest = MAX(MAX(image->size[0], image->size[1]), depth);
    return longest <= 1 << 13 ? 0x1p21 : longest <= 1 << 16 ? 0x1p22 : 0x1p23;
}

// A normalized coordinate is cut to fixed point before it is scaled. The product is exact.
static double in_texels(const placement *at, int axis) {
    const float given = at->coordinates[axis];
    if (!isnormal(given) && !isinf(given))
        return 0;
    // From here on, floats are even numbers, which wrap and mirror alike.
    const double coordinate = MAX(-0x1p30, MIN(given, 0x1p30));
    if (!at->is_normalized)
        return coordinate;
    const double scale = normalized_scale(&at->image);
    return floor(coordinate * scale) / scale * at->image.size[axis];
}

static position position_along(const placement *at, int axis) {
    const int64_t offset = at->sample->offsets[axis];
    if (at->sample->has_indices)
        return (position){.index = at->sample->indices[axis] + offset};
    if (!at->filters)
        return (position){.index = (int64_t)floor(in_texels(at, axis)) + offset};
    // A texel's value lies at its centre.
    int64_t fixed = (int64_t)floor(in_texels(at, axis) * WHOLE_WEIGHT + 0.5) - WHOLE_WEIGHT / 2 +
                    offset * WHOLE_WEIGHT;
    if (mode_of(at, axis) == ADDRESS_CLAMP && at->sample->mode != FETCH_GATHER && !is_seamless(at))
        fixed = MAX(0, MIN(fixed, (at->image.size[axis] - 1L) * WHOLE_WEIGHT));
    return (position){fixed >> WEIGHT_BITS, fixed & (WHOLE_WEIGHT - 1)};
}

// -1 for the border.
static int64_t resolve(const placement *at, int axis, int64_t index) {
    const int64_t size = at->image.size[axis];
    if (index >= 0 && index < size)
        return index;
    switch (mode_of(at, axis)) {
    case ADDRESS_WRAP:
        return (index % size + size) % size;
    case ADDRESS_MIRROR: {
        const int64_t phase = (index < 0 ? -1 - index : index) % (2 * size);
        return phase < size ? phase : 2 * size - 1 - phase;
    }
    case ADDRESS_CLAMP:
        return index < 0 ? 0 : size - 1;
    default:
        return -1;
    }
}

static void add_tap(vgpu_footprint *footprint, const placement *at, const int64_t index[3],
                    uint32_t weight) {
    vgpu_cube_texel texel = {index[0], index[1], index[2]};
    if (is_seamless(at)) {
        texel = vgpu_cross_cube_edge(texel, at->image.size[0]);
    } else if (weight) {
        texel.x = resolve(at, 0, index[0]);
        texel.y = resolve(at, 1, index[1]);
        texel.slice = resolve(at, 2, index[2]);
    }
    const bool is_border = texel.x < 0 || texel.y < 0 || texel.slice < 0;
    footprint->weights[footprint->count] = weight;
    footprint->addresses[footprint->count++] =
        is_border ? BORDER_ADDRESS
                  : vgpu_image_row(&at->image, texel.y, texel.slice) +
                        texel.x * vgpu_texel_bytes(at->image.format);
}

// The part of a weight that a fraction takes. Weights are split and never multiplied out, so
// they always add up to WHOLE_WEIGHT.
static uint32_t share(uint32_t weight, uint32_t fraction) {
    return (weight * fraction + WHOLE_WEIGHT / 2) >> WEIGHT_BITS;
}

// At a cube's corner only three texels meet, and they share the weight of the fourth.
static void share_out_cube_corner(const placement *at, position x, position y,
                                  uint32_t weights[QUAD]) {
    const int64_t last = at->image.size[0] - 1;
    if ((x.index >= 0 && x.index < last) || (y.index >= 0 && y.index < last))
        return;
    const int missing = (x.index == last) + 2 * (y.index == last);
    const uint32_t third = (weights[missing] + 1) / 3;
    weights[missing ^ 1] += third;
    weights[missing ^ 2] += third;
    weights[missing ^ 3] += weights[missing] - 2 * third;
    weights[missing] = 0;
}

static void add_quad(vgpu_footprint *footprint, const placement *at, position x, position y,
                     int64_t slice, uint32_t weight) {
    const uint32_t right = share(weight, x.fraction), left = weight - right;
    const uint32_t upper_left = share(left, WHOLE_WEIGHT - y.fraction);
    const uint32_t lower_right = share(right, y.fraction);
    uint32_t weights[QUAD] = {upper_left, right - lower_right, left - upper_left, lower_right};
    if (is_seamless(at))
        share_out_cube_corner(at, x, y, weights);
    for (int corner = 0; corner < QUAD; corner++)
        add_tap(footprint, at, (int64_t[]){x.index + corner % 2, y.index + corner / 2, slice},
                at->sample->mode == FETCH_GATHER ? WHOLE_WEIGHT / QUAD : weights[corner]);
}

static void add_level(vgpu_footprint *footprint, const placement *at, uint32_t weight) {
    const position x = position_along(at, 0);
    const position y =
        at->image.geometry == GEOMETRY_LAYERED_1D ? (position){0} : position_along(at, 1);
    const position z =
        at->image.geometry == GEOMETRY_3D ? position_along(at, 2) : (position){.index = at->slice};
    if (!footprint->is_filtered) {
        // Integer coordinates have no address mode: outside the image they give zeros.
        const uint32_t *size = at->image.size;
        if (!at->sample->has_indices ||
            ((uint64_t)x.index < size[0] && (uint64_t)y.index < size[1] &&
             (uint64_t)z.index < size[2]))
            add_tap(footprint, at, (int64_t[]){x.index, y.index, z.index}, weight);
        return;
    }
    const uint32_t behind = weight - share(weight, WHOLE_WEIGHT - z.fraction);
    add_quad(footprint, at, x, y, z.index, weight - behind);
    if (behind)
        add_quad(footprint, at, x, y, z.index + 1, behind);
}

// Outside it, linear memory reads as zeros whatever the address mode.
static void find_in_linear_memory(const vgpu_image *image, int32_t index,
                                  vgpu_footprint *footprint) {
    footprint->count = (uint32_t)index < image->size[0];
    footprint->is_filtered = false;
    footprint->weights[0] = WHOLE_WEIGHT;
    footprint->addresses[0] = image->address + (uint64_t)index * vgpu_texel_bytes(image->format);
}

void vgpu_find_footprint(const vgpu_texture *texture, const vgpu_sample *sample,
                         vgpu_footprint *footprint) {
    const vgpu_image *image = &texture->image;
    const vgpu_sampler *sampler = &texture->sampler;
    if (image->geometry == GEOMETRY_LINEAR) {
        find_in_linear_memory(image, sample->indices[0], footprint);
        return;
    }
    const bool is_cubemap = vgpu_is_cubemap(image->geometry);
    const uint32_t faces = is_cubemap ? VGPU_CUBE_FACES : 1;
    placement at = {
        .sampler = sampler,
        .sample = sample,
        .image = *image,
        .coordinates = {sample->coordinates[0], sample->coordinates[1], sample->coordinates[2]},
        .is_normalized = sampler->normalizes_coordinates || is_cubemap,
        .filters =
            sample->mode == FETCH_GATHER || (sampler->filters_texels && !sample->has_indices),
        .slice = MIN(sample->layer, image->size[2] / faces - 1) * faces};
    if (is_cubemap)
        at.slice += vgpu_project_onto_cube(sample->coordinates, at.coordinates);

    const uint32_t level =
        image->levels > 1 && !sample->has_indices ? vgpu_level_of_detail(texture, sample) : 0;
    const uint32_t coarser = level % WHOLE_WEIGHT;
    footprint->count = 0;
    footprint->is_filtered = at.filters || coarser;
    if (level >= WHOLE_WEIGHT)
        at.image = vgpu_image_level(*image, level / WHOLE_WEIGHT);
    add_level(footprint, &at, WHOLE_WEIGHT - coarser);
    if (coarser) {
        at.image = vgpu_image_level(at.image, 1);
        add_level(footprint, &at, coarser);
    }
}
