// A shuffle in which all 32 lanes take part, as in every warp-wide reduction and scan. Compiled for
// each vector instruction set.
#include "exec/ops/shuffles.h"
#include "exec/variants.h"

// With a constant mode, the loop vectorises.
HOT void shuffle_all(vgpu_warp *warp, const vgpu_instruction *instruction, vgpu_shuffle_mode mode) {
    const int32_t *b = operand_of(warp, instruction, LANE);
    const int32_t *clamp = operand_of(warp, instruction, CLAMP);
    uint32_t offsets[LANES], in_range[LANES];
    FOR_ALL_LANES (lane) {
        const int32_t source = shuffle_source(mode, (int32_t)lane, b[lane] & 31, clamp[lane]);
        offsets[lane] = (source < 0 ? lane : (uint32_t)source) * sizeof *warp->offered;
        in_range[lane] = source < 0 ? 0 : ALL_LANES;
    }
    gather_words(words_of(warp, instruction, RESULT), (const uint8_t *)warp->offered, offsets,
                 sizeof warp->offered);
    *words_of(warp, instruction, RESULT_PREDICATE) = lanes_all_ones(in_range);
}

void WIDE(vgpu_shuffle_whole_warp)(vgpu_warp *warp, const vgpu_instruction *instruction) {
    if (instruction->immediate == SHUFFLE_UP)
        shuffle_all(warp, instruction, SHUFFLE_UP);
    else if (instruction->immediate == SHUFFLE_DOWN)
        shuffle_all(warp, instruction, SHUFFLE_DOWN);
    else if (instruction->immediate == SHUFFLE_BUTTERFLY)
        shuffle_all(warp, instruction, SHUFFLE_BUTTERFLY);
    else
        shuffle_all(warp, instruction, SHUFFLE_INDEX);
}
