// Runs tex and tld4: finds each lane's footprint, loads its texels, and filters them.
#include <sys/param.h>

#include "exec/helpers.h"
#include "exec/textures/filter.h"
#include "exec/textures/instructions.h"
#include "exec/textures/objects.h"

typedef struct {
    const vgpu_texture *texture;
    vgpu_footprint footprint; // empty if the fetch gives zeros
    uint32_t bits[VGPU_CHANNELS][MOST_TAPS];
} lane_fetch;

static uint32_t *lanes_of(const vgpu_warp *warp, uint32_t slot) {
    return register_at(warp, slot);
}

static uint32_t word_in(const vgpu_warp *warp, uint32_t slot, uint32_t lane) {
    return slot ? lanes_of(warp, slot)[lane] : 0;
}

static float float_in(const vgpu_warp *warp, uint32_t slot, uint32_t lane) {
    return slot ? ((const float *)register_at(warp, slot))[lane] : 0;
}

static vgpu_sample sample_of(const vgpu_warp *warp, const vgpu_fetch *fetch, uint32_t lane) {
    vgpu_sample sample = {.mode = fetch->mode,
                          .has_indices = fetch->has_integer_coordinates,
                          .layer = word_in(warp, fetch->layer, lane),
                          .level = float_in(warp, fetch->level, lane)};
    for (int axis = 0; axis < 3; axis++) {
        if (sample.has_indices)
            sample.indices[axis] = (int32_t)word_in(warp, fetch->coordinates[axis], lane);
        else
            sample.coordinates[axis] = float_in(warp, fetch->coordinates[axis], lane);
        sample.offsets[axis] = (int32_t)extend(word_in(warp, fetch->offsets[axis], lane), 4, true);
        for (int side = 0; side < 2; side++)
            sample.gradients[side][axis] = float_in(warp, fetch->gradients[side][axis], lane);
    }
    return sample;
}

// A card keeps a 1D array as a 2D one with a single row, and any array as a first layer. A fetch
// gives zeros unless it agrees with the texture in this.
static vgpu_geometry as_stored(vgpu_geometry geometry) {
    if (geometry == GEOMETRY_1D || geometry == GEOMETRY_LAYERED_2D)
        return GEOMETRY_2D;
    return geometry == GEOMETRY_LAYERED_CUBEMAP ? GEOMETRY_CUBEMAP : geometry;
}

// How a card filters in these two cases is neither documented nor known.
static void check_filter_is_known(const vgpu_texture_use *use, vgpu_fetch_mode mode) {
    const vgpu_texture *texture = &use->object->texture;
    const bool has_gradients = mode == FETCH_BY_GRADIENTS, has_levels = texture->image.levels > 1;
    const bool on_cube = has_gradients && has_levels && vgpu_is_cubemap(texture->image.geometry);
    if (!on_cube && !(texture->sampler.is_anisotropic && (has_gradients || has_levels)))
        return;
    vgpu_set_unsupported_feature(
        gpu_of(use->warp), on_cube ? "gradients on a mipmapped cubemap" : "anisotropic filtering",
        "");
    vgpu_note_place(use->warp, use->instruction, 1U << use->lane);
    vgpu_stop(use->warp, VGPU_UNSUPPORTED);
}

static void plan(const vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lane,
                 lane_fetch *planned) {
    const vgpu_fetch *fetch = instruction->detail;
    const uint64_t handle = lane_value(register_at(warp, fetch->handle), lane, true);
    vgpu_texture_use use = {warp, instruction, lane, .geometry = fetch->geometry};
    planned->footprint.count = 0;
    planned->texture = vgpu_use_texture(&use, handle);
    if (!planned->texture)
        return;
    if (as_stored(planned->texture->image.geometry) != as_stored(fetch->geometry)) {
        vgpu_on_texture_misuse(&use, MISUSE_GEOMETRY);
        return;
    }
    if (fetch->wants_floats && !vgpu_returns_floats(planned->texture))
        vgpu_on_texture_misuse(&use, MISUSE_INTEGERS_AS_FLOATS);
    check_filter_is_known(&use, fetch->mode);
    const vgpu_sample sample = sample_of(warp, fetch, lane);
    vgpu_find_footprint(planned->texture, &sample, &planned->footprint);
}

// The lanes' addresses are in place, and their texels have this format's size.
static void load_texels(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask,
                        vgpu_texel_format format) {
    const vgpu_instruction *helpers = instruction + 1;
    vgpu_on_texel_load(warp, &helpers[vgpu_texel_loader(format)], mask, false);
    run_helper(warp, &helpers[vgpu_texel_loader(format)], mask);
    if (!warp->is_traced && !gpu_of(warp)->watch)
        return;
    for (uint32_t channel = 0; channel < VGPU_CHANNELS; channel++) {
        const vgpu_fetch *fetch = instruction->detail;
        if ((fetch->mode == FETCH_GATHER ? fetch->gathered_channel : channel) < format.channels)
            run_helper(warp, &helpers[TEXEL_LOADERS + channel], mask);
    }
}

// Lanes may have different textures, so each format takes a turn.
static void load_tap(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask,
                     lane_fetch lanes[LANES], uint32_t tap) {
    const vgpu_fetch *fetch = instruction->detail;
    uint32_t by_loader[TEXEL_LOADERS] = {0};
    FOR_EACH_LANE (lane, mask) {
        lane_fetch *own = &lanes[lane];
        if (tap >= own->footprint.count || !own->footprint.weights[tap])
            continue;
        const vgpu_texel_format format = own->texture->image.format;
        double_words_of(warp, instruction, 0)[lane] = own->footprint.addresses[tap];
        if (own->footprint.addresses[tap] != BORDER_ADDRESS)
            by_loader[vgpu_texel_loader(format)] |= 1U << lane;
        else
            for (uint32_t channel = 0; channel < format.channels; channel++)
                own->bits[channel][tap] = vgpu_border_bits(own->texture, channel);
    }
    for (int loader = 0; loader < TEXEL_LOADERS; loader++) {
        if (!by_loader[loader])
            continue;
        const vgpu_texel_format format = lanes[first_lane(by_loader[loader])].texture->image.format;
        load_texels(warp, instruction, by_loader[loader], format);
        for (uint32_t channel = 0; channel < format.channels; channel++)
            FOR_EACH_LANE (lane, by_loader[loader])
                lanes[lane].bits[channel][tap] = lanes_of(warp, fetch->texel[channel])[lane];
    }
}

static uint32_t result_of(const vgpu_fetch *fetch, const lane_fetch *own, uint32_t number) {
    // A gather goes round its quad from the lower left.
    static const uint32_t GATHERED_TAPS[QUAD] = {2, 3, 1, 0};
    const bool gathers = fetch->mode == FETCH_GATHER;
    const uint32_t channel = gathers ? fetch->gathered_channel : number;
    if (!own->footprint.count || channel >= own->texture->image.format.channels)
        return 0;
    if (gathers)
        return vgpu_gather_texel(own->texture, channel, own->bits[channel][GATHERED_TAPS[number]]);
    if (!own->footprint.is_filtered)
        return vgpu_convert_texel(own->texture, channel, own->bits[channel][0]);
    return vgpu_filter_texels(own->texture, channel, &own->footprint, own->bits[channel]);
}

void vgpu_fetch_texture(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_fetch *fetch = instruction->detail;
    lane_fetch lanes[LANES];
    uint32_t taps = 0;
    FOR_EACH_LANE (lane, mask) {
        plan(warp, instruction, lane, &lanes[lane]);
        taps = MAX(taps, lanes[lane].footprint.count);
    }
    for (uint32_t tap = 0; tap < taps; tap++)
        load_tap(warp, instruction, mask, lanes, tap);
    FOR_EACH_LANE (lane, mask)
        for (uint32_t number = 0; number < VGPU_CHANNELS; number++)
            lanes_of(warp, fetch->results[number])[lane] = result_of(fetch, &lanes[lane], number);
}
