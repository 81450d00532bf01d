#include "exec/textures/filter.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "exec/ops/formats.h"
#include "exec/ops/handlers.h"

#define HALF ((ptx_type){'f', 16, false})

// As frexp gives it, for a double that is finite and not 0.
static int exponent_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> 52 & 0x7ff) - 1022;
}

static double power_of_two(int exponent) {
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// The last of two or four channels is alpha, which stays linear.
static bool is_srgb(const vgpu_texture *texture, uint32_t channel) {
    const vgpu_texel_format format = texture->image.format;
    return texture->sampler.decodes_srgb && texture->sampler.normalizes_integers &&
           format.kind == CHANNEL_UNSIGNED && format.bytes == 1 &&
           (channel == 0 || channel + 1 < format.channels);
}

static double exact_from_srgb(uint32_t byte) {
    const double colour = byte / 255.0;
    return colour <= 0.04045 ? colour / 12.92 : pow((colour + 0.055) / 1.055, 2.4);
}

// A card's table has 8 bits for each byte's value, and an exponent for each 8 bytes.
enum { SRGB_BITS = 8, LEAST_SRGB_EXPONENT = -6 };

static int srgb_exponent(uint32_t byte) {
    return MAX(exponent_of(exact_from_srgb(byte | 7)), LEAST_SRGB_EXPONENT);
}

static float from_srgb(uint32_t byte) {
    const double unit = power_of_two(srgb_exponent(byte) - SRGB_BITS);
    return (float)(round(exact_from_srgb(byte) / unit) * unit);
}

static int64_t integer_of(vgpu_texel_format format, uint32_t bits) {
    return (int64_t)extend(bits, 8 * format.bytes, format.kind == CHANNEL_SIGNED);
}

// The integer that stands for 1.
static int64_t largest_integer(vgpu_texel_format format) {
    return (int64_t)vgpu_low_bits(8 * format.bytes - (format.kind == CHANNEL_SIGNED));
}

static uint32_t normalize(vgpu_texel_format format, int64_t value) {
    const int64_t largest = largest_integer(format);
    return bits_of_f32((float)MAX(value, -largest) / (float)largest);
}

uint32_t vgpu_border_bits(const vgpu_texture *texture, uint32_t channel) {
    const vgpu_texel_format format = texture->image.format;
    const uint32_t given = texture->sampler.border[channel];
    if (format.kind == CHANNEL_FLOAT && format.bytes == 2)
        return vgpu_encode_float(f32_of_bits(given), HALF, ROUND_TO_ZERO);
    if (!texture->sampler.normalizes_integers)
        return given;
    const double lowest = format.kind == CHANNEL_SIGNED ? -1 : 0;
    double colour = isnan(f32_of_bits(given)) ? 0 : MAX(lowest, MIN(f32_of_bits(given), 1));
    if (is_srgb(texture, channel))
        colour = colour <= 0.0031308 ? 12.92 * colour : 1.055 * pow(colour, 1 / 2.4) - 0.055;
    // It is cut to four bits more than a texel has, and a tie then rounds toward zero.
    const double scale = power_of_two(8 * (int)format.bytes + 4);
    const double magnitude = trunc(fabs(colour) * scale) / scale * (double)largest_integer(format);
    return (int32_t)copysign(ceil(magnitude - 0.5), colour);
}

uint32_t vgpu_convert_texel(const vgpu_texture *texture, uint32_t channel, uint32_t bits) {
    const vgpu_texel_format format = texture->image.format;
    if (format.bytes == 4)
        return bits;
    if (format.kind == CHANNEL_FLOAT) {
        const float value = (float)vgpu_decode_float(bits, HALF);
        return isnan(value) ? vgpu_convert_nan(bits, HALF, (ptx_type){'f', 32, false})
                            : bits_of_f32(value);
    }
    const int64_t value = integer_of(format, bits);
    if (is_srgb(texture, channel))
        return bits_of_f32(from_srgb(value));
    return texture->sampler.normalizes_integers ? normalize(format, value) : (uint32_t)value;
}

// Integers are blended exactly. Normalized ones are then widened to 16 bits, and rounded.
static uint32_t filter_integers(const vgpu_texture *texture, const vgpu_footprint *footprint,
                                const uint32_t bits[MOST_TAPS]) {
    const vgpu_texel_format format = texture->image.format,
                            wide = {.kind = format.kind, .bytes = 2};
    int64_t sum = 0;
    for (uint32_t tap = 0; tap < footprint->count; tap++)
        if (footprint->weights[tap])
            sum += footprint->weights[tap] * integer_of(format, bits[tap]);
    const bool normalizes = texture->sampler.normalizes_integers;
    // 32767 / 127 is about 256 + 2 + 1 / 128, and a card keeps only the top of the small terms.
    if (normalizes && format.bytes == 1 && format.kind == CHANNEL_SIGNED)
        return normalize(wide, sum + (((sum >> 4) + (sum >> 12) + 4) >> 3));
    if (normalizes && format.bytes == 1)
        sum *= UINT16_MAX / UINT8_MAX;
    const int64_t rounded = (sum + WHOLE_WEIGHT / 2) >> WEIGHT_BITS;
    return normalizes ? normalize(wide, rounded) : (uint32_t)rounded;
}

// Normalized integers are widened as if they were filtered.
uint32_t vgpu_gather_texel(const vgpu_texture *texture, uint32_t channel, uint32_t bits) {
    static const vgpu_footprint ALONE = {.count = 1, .weights = {WHOLE_WEIGHT}};
    if (texture->sampler.normalizes_integers && !is_srgb(texture, channel))
        return filter_integers(texture, &ALONE, (const uint32_t[MOST_TAPS]){bits});
    return vgpu_convert_texel(texture, channel, bits);
}

// A card blends floats in fixed point, below the largest exponent among them.
typedef struct {
    int kept_bits;      // of each texel, from that exponent down
    int result_bits;    // significant ones
    int least_exponent; // of the result's last bit
    uint32_t nan;
} precision;

static const precision SINGLES = {28, 24, -149, 0x7fffffff};
static const precision HALVES = {15, 11, -24, 0x7fffe000};
static const precision SRGB_VALUES = {SRGB_BITS, 11, -24, 0};

// A tap with no weight has the least exponent, as 0 has.
enum { LEAST_EXPONENT = -200 };
typedef struct {
    double value;
    int exponent;
} term;

// The sum is exact in a double.
static term blend_quad(const precision *how, const uint16_t *weights, const term *texels,
                       uint32_t count) {
    term sum = {-0.0, LEAST_EXPONENT};
    for (uint32_t tap = 0; tap < count; tap++)
        sum.exponent = MAX(sum.exponent, texels[tap].exponent);
    const double scale = power_of_two(how->kept_bits - sum.exponent);
    for (uint32_t tap = 0; tap < count; tap++)
        if (weights[tap])
            sum.value += trunc(texels[tap].value * scale) * weights[tap];
    sum.value *= power_of_two(sum.exponent - how->kept_bits - WEIGHT_BITS);
    return sum;
}

// The quads' sums are aligned once more, in steps of four bits, and cut toward minus infinity.
static double blend(const precision *how, const vgpu_footprint *footprint, const term *texels) {
    enum { ALIGNMENT_STEP = 4, EXTRA_BITS = 10 };
    term sum = blend_quad(how, footprint->weights, texels, MIN(QUAD, footprint->count));
    for (uint32_t first = QUAD; first < footprint->count; first += QUAD) {
        const term part = blend_quad(how, footprint->weights + first, texels + first, QUAD);
        sum.exponent = MAX(sum.exponent, part.exponent);
        const int aligned = (sum.exponent + 2) & -ALIGNMENT_STEP;
        const double unit = power_of_two(aligned - how->kept_bits - EXTRA_BITS);
        sum.value = (floor(sum.value / unit) + floor(part.value / unit)) * unit;
    }
    return sum.value;
}

static float without_denormal(float value) {
    return fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
}

static term term_of(const vgpu_texture *texture, uint32_t channel, uint32_t bits) {
    const float value = without_denormal(f32_of_bits(vgpu_convert_texel(texture, channel, bits)));
    if (is_srgb(texture, channel))
        return (term){value, srgb_exponent((uint8_t)bits)};
    return (term){value, isnormal(value) ? exponent_of(value) : LEAST_EXPONENT};
}

uint32_t vgpu_filter_texels(const vgpu_texture *texture, uint32_t channel,
                            const vgpu_footprint *footprint, const uint32_t bits[MOST_TAPS]) {
    const vgpu_texel_format format = texture->image.format;
    if (format.kind != CHANNEL_FLOAT && !is_srgb(texture, channel))
        return filter_integers(texture, footprint, bits);
    const precision *how = format.bytes == 4   ? &SINGLES
                           : format.bytes == 2 ? &HALVES
                                               : &SRGB_VALUES;
    term texels[MOST_TAPS];
    for (uint32_t tap = 0; tap < footprint->count; tap++)
        texels[tap] = footprint->weights[tap] ? term_of(texture, channel, bits[tap])
                                              : (term){0, LEAST_EXPONENT};
    const double sum = blend(how, footprint, texels);
    if (isnan(sum))
        return how->nan;
    if (sum == 0 || isinf(sum))
        return bits_of_f32((float)sum);
    // A tie rounds away from zero.
    const double unit = power_of_two(MAX(exponent_of(sum) - how->result_bits, how->least_exponent));
    return bits_of_f32(without_denormal((float)(round(sum / unit) * unit)));
}
