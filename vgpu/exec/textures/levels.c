#include "exec/textures/levels.h"

#include <math.h>
#include <sys/param.h>

static int32_t in_fixed_point(double level) {
    return isnan(level) ? 0
                        : (int32_t)(MAX(-WHOLE_WEIGHT, MIN(level, WHOLE_WEIGHT)) * WHOLE_WEIGHT);
}

// A card works on gradients with 9 bits after the leading one. This rounds in the same places, but
// may end up 2/256 of a level away for a slanted gradient, or a size that is no power of two.
static double shorten(double value, double (*to_whole)(double)) {
    enum { SIGNIFICANT_BITS = 10 };
    int exponent;
    const double fraction = frexp(value, &exponent);
    return ldexp(to_whole(ldexp(fraction, SIGNIFICANT_BITS)), exponent - SIGNIFICANT_BITS);
}

// A card takes no square root: it adds a part of the shorter sides to the longest.
static double rough_length(const double step[3]) {
    const double x = fabs(step[0]), y = fabs(step[1]), z = fabs(step[2]);
    const double longest = MAX(x, MAX(y, z)), shortest = MIN(x, MIN(y, z));
    const double middle = x + y + z - longest - shortest;
    return shorten(longest + middle * 11 / 32 + shortest / 4, trunc);
}

// The texels that a pixel spans: along its sides, or along its diagonals if those are long.
static double span_of(const vgpu_image *image, const vgpu_sample *sample) {
    double sides[2][3], diagonals[2][3], span = 0;
    for (int i = 0; i < 2; i++) {
        for (int axis = 0; axis < 3; axis++)
            sides[i][axis] =
                shorten(shorten(sample->gradients[i][axis], trunc) * image->size[axis], trunc);
    }
    for (int axis = 0; axis < 3; axis++) {
        diagonals[0][axis] = shorten(sides[0][axis] + sides[1][axis], trunc);
        diagonals[1][axis] = shorten(sides[0][axis] - sides[1][axis], trunc);
    }
    for (int i = 0; i < 2; i++) {
        span = fmax(span, rough_length(sides[i]));
        span = fmax(span, shorten(rough_length(diagonals[i]) * 11 / 16, round));
    }
    return span;
}

// In fixed point. The table is a card's, for the 8 bits after the leading one.
static int32_t binary_logarithm(double value) {
    static const uint8_t FRACTIONS[WHOLE_WEIGHT] = {
        0,   2,   4,   5,   6,   8,   9,   11,  12,  13,  15,  16,  18,  19,  20,  22,  23,  24,
        26,  27,  28,  30,  31,  32,  34,  35,  36,  38,  39,  40,  42,  43,  44,  45,  47,  48,
        49,  50,  52,  53,  54,  55,  57,  58,  59,  60,  62,  63,  64,  65,  66,  68,  69,  70,
        71,  72,  74,  75,  76,  77,  78,  79,  81,  82,  83,  84,  85,  86,  88,  89,  90,  91,
        92,  93,  94,  95,  97,  98,  99,  100, 101, 102, 103, 104, 105, 106, 107, 109, 110, 111,
        112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129,
        130, 131, 132, 133, 135, 136, 137, 137, 138, 139, 140, 141, 142, 143, 144, 145, 146, 147,
        148, 149, 150, 151, 152, 153, 154, 155, 156, 157, 158, 159, 160, 161, 162, 162, 163, 164,
        165, 166, 167, 168, 169, 170, 171, 172, 173, 173, 174, 175, 176, 177, 178, 179, 180, 181,
        181, 182, 183, 184, 185, 186, 187, 188, 188, 189, 190, 191, 192, 193, 194, 195, 195, 196,
        197, 198, 199, 200, 200, 201, 202, 203, 204, 205, 205, 206, 207, 208, 209, 210, 210, 211,
        212, 213, 214, 214, 215, 216, 217, 218, 218, 219, 220, 221, 222, 222, 223, 224, 225, 226,
        226, 227, 228, 229, 229, 230, 231, 232, 233, 233, 234, 235, 236, 236, 237, 238, 239, 239,
        240, 241, 242, 242, 243, 244, 245, 245, 246, 247, 248, 248, 249, 250, 251, 251, 252, 253,
        253, 254, 255, 255};
    if (!isnormal(value))
        return in_fixed_point(log2(value));
    int exponent;
    const int leading_bits = (int)(frexp(value, &exponent) * 2 * WHOLE_WEIGHT);
    return (exponent - 1) * WHOLE_WEIGHT + FRACTIONS[leading_bits - WHOLE_WEIGHT];
}

uint32_t vgpu_level_of_detail(const vgpu_texture *texture, const vgpu_sample *sample) {
    const vgpu_sampler *sampler = &texture->sampler;
    int32_t level = 0;
    if (sample->mode == FETCH_AT_LEVEL)
        level = in_fixed_point(sample->level) + in_fixed_point(sampler->level_bias);
    else if (sample->mode == FETCH_BY_GRADIENTS)
        level = binary_logarithm(span_of(&texture->image, sample)) +
                in_fixed_point(sampler->level_bias);
    level = MAX(in_fixed_point(sampler->lowest_level),
                MIN(level, in_fixed_point(sampler->highest_level)));
    level = MAX(0, MIN(level, (int32_t)(texture->image.levels - 1) * WHOLE_WEIGHT));
    if (sampler->filters_levels && sample->mode != FETCH_GATHER)
        return level;
    return (level + WHOLE_WEIGHT / 2) / WHOLE_WEIGHT * WHOLE_WEIGHT;
}
