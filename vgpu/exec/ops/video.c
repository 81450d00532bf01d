#include "exec/ops/video.h"

#include "base/numbers.h"
#include "exec/ops/handlers.h"

enum { INTERMEDIATE_BITS = 34 };

static s64 value_of(vgpu_video_field field, u64 bits) {
    return (s64)extend(bits >> field.position, field.bits, field.is_signed);
}

static s64 clamp(__int128 value, vgpu_video_field field) {
    const s64 least = field.is_signed ? -(1LL << (field.bits - 1)) : 0;
    const s64 most = least + (s64)vgpu_low_bits(field.bits);
    return (s64)GREATER(LESSER(value, most), least);
}

static bool holds(vgpu_video_relation relation, s64 a, s64 b) {
    const bool outcomes[] = {
        [RELATION_EQ] = a == b, [RELATION_NE] = a != b,  [RELATION_LT] = (a < b),
        [RELATION_LE] = a <= b, [RELATION_GT] = (a > b), [RELATION_GE] = a >= b};
    return outcomes[relation];
}

static __int128 multiply_add(const vgpu_video *video, s64 a, s64 b, u32 c) {
    const __int128 product = (__int128)a * b;
    const s64 addend = (s32)c;
    return ((video->negates_product ? -product : product) + (video->negates_c ? -addend : addend) +
            video->adds_one) >>
           video->shift;
}

static __int128 operate(const vgpu_video *video, s64 a, s64 b, u32 c) {
    const u64 count = video->wraps ? (u64)b % 32 : LESSER((u64)b, 32);
    switch (video->operation) {
    case VIDEO_ADD:
        return a + b;
    case VIDEO_SUBTRACT:
        return a - b;
    case VIDEO_AVERAGE:
        return (a + b + (a + b >= 0)) >> 1;
    case VIDEO_DISTANCE:
        return a < b ? b - a : a - b;
    case VIDEO_MIN:
        return LESSER(a, b);
    case VIDEO_MAX:
        return GREATER(a, b);
    case VIDEO_SHIFT_LEFT:
        return (s64)extend((u64)a << count, INTERMEDIATE_BITS, true);
    case VIDEO_SHIFT_RIGHT:
        return a >> count;
    case VIDEO_MULTIPLY_ADD:
        return multiply_add(video, a, b, c);
    default:
        return holds(video->relation, a, b);
    }
}

static u32 combine(vgpu_video_sequel sequel, vgpu_video_field d, s64 value, u32 c) {
    const u32 field = vgpu_low_bits(d.bits) << d.position;
    const bool is_less = d.is_signed ? value < (s32)c : (u64)value < c;
    switch (sequel) {
    case THEN_ADD:
        return value + c;
    case THEN_MIN:
        return is_less ? value : c;
    case THEN_MAX:
        return is_less ? c : value;
    default:
        return (c & ~field) | ((u32)value << d.position & field);
    }
}

void vgpu_run_video(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_video *video = instruction->detail;
    FOR_EACH_LANE (lane, mask) {
        const u64 sources = (u64)SOURCE(u32, 2) << 32 | SOURCE(u32, 1);
        u32 result = SOURCE(u32, 3);
        for (const vgpu_video_part *part = video->parts; part < video->parts + video->part_count;
             part++) {
            const __int128 exact =
                operate(video, value_of(part->a, sources), value_of(part->b, sources), result);
            result = combine(video->sequel, part->d,
                             video->saturate ? clamp(exact, part->d) : (s64)exact, result);
        }
        words_of(warp, instruction, 0)[lane] = result;
    }
}
