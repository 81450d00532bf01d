// The video instructions, whose operands carry selectors such as .b0 or .h10.
#include "exec/ops/video.h"

#include "exec/decode/decoder.h"

static const char *selector_of(const ptx_operand *operand, const char *otherwise) {
    return operand->kind == PTX_REGISTER && operand->selector ? operand->selector : otherwise;
}

// The field that a selector's letter and one of its digits name, within the first `reach` bits.
static void select_field(vgpu_decoder *d, vgpu_video_field *field, char letter, char digit,
                         uint32_t reach) {
    field->bits = letter == 'b' ? 8 : 16;
    const uint32_t position = (uint8_t)(digit - '0') * field->bits;
    d->refused |= (letter != 'b' && letter != 'h') || position >= reach;
    field->position = position % reach;
}

// Without a selector, a scalar instruction's operand is a whole word.
static void select_scalar(vgpu_decoder *d, vgpu_video_field *field, uint32_t operand) {
    const char *selector = selector_of(vgpu_operand(d, operand), "");
    field->bits = 32;
    if (*selector)
        select_field(d, field, selector[0], selector[1], 32);
}

// The result's selector lists the parts to compute. A source's has a digit for each part, the
// highest first.
static void select_parts(vgpu_decoder *d, vgpu_video *video, vgpu_video_part types,
                         uint32_t count) {
    const char *lower = count == 2 ? "h10" : "b3210", *upper = count == 2 ? "h32" : "b7654";
    const char *mask = selector_of(vgpu_operand(d, 0), lower);
    const char *a = selector_of(vgpu_operand(d, 1), lower),
               *b = selector_of(vgpu_operand(d, 2), upper);
    d->refused |= strlen(a) != count + 1 || strlen(b) != count + 1;
    for (uint32_t i = 0; i < count && !d->refused; i++) {
        const char digit = (char)('0' + i);
        if (!strchr(mask, digit))
            continue;
        vgpu_video_part *part = &video->parts[video->part_count++];
        *part = types;
        select_field(d, &part->d, lower[0], digit, 32);
        select_field(d, &part->a, lower[0], a[count - i], 64);
        select_field(d, &part->b, lower[0], b[count - i], 64);
    }
}

static void take_multiply_add(vgpu_decoder *d, vgpu_video *video) {
    static const uint8_t SHIFTS[] = {0, 7, 15};
    vgpu_video_part *part = video->parts;
    video->shift = SHIFTS[vgpu_take_one_of(d, "shr7 shr15") + 1];
    video->adds_one = vgpu_take(d, "po");
    video->negates_product = vgpu_operand(d, 1)->negated != vgpu_operand(d, 2)->negated;
    video->negates_c = vgpu_operand(d, 3)->negated;
    part->d.is_signed =
        part->a.is_signed || part->b.is_signed || video->negates_product || video->negates_c;
}

// Cards emulate the scalar instructions, and in these forms an H200 gives other results than PTX
// defines.
static bool differs_on_cards(const vgpu_video *video) {
    const vgpu_video_part *part = video->parts;
    const bool has_whole_word = part->a.bits == 32 || part->b.bits == 32;
    if (video->operation == VIDEO_MULTIPLY_ADD)
        return has_whole_word && (video->saturate || video->shift);
    if (part->d.bits < 32)
        return video->saturate || (part->d.bits == 16 && part->d.position > 0);
    return has_whole_word && video->sequel >= THEN_MIN;
}

static uint32_t plain_source(vgpu_decoder *d, uint32_t number) {
    if (number >= d->instruction->operand_count)
        return vgpu_constant(d, 0, 32);
    ptx_operand operand = *vgpu_operand(d, number);
    operand.negated = false;
    return vgpu_source(d, &operand, BITS_TYPE(32));
}

// vop d, a, b (, c)?
void vgpu_decode_video(vgpu_decoder *d) {
    const size_t stem = strcspn(d->opcode, "24");
    vgpu_video video = {
        .operation = vgpu_ptx_position(d->opcode, stem,
                                       "vadd vsub vavrg vabsdiff vmin vmax vshl vshr vmad vset"),
        .sequel = vgpu_take_one_of(d, "add min max") + 1,
        .saturate = vgpu_take(d, "sat"),
        .wraps = vgpu_take_one_of(d, "clamp wrap") == 1};
    vgpu_video_part types = {0};
    if (video.operation == VIDEO_COMPARE)
        video.relation = vgpu_need_one_of(d, "eq ne lt le gt ge");
    else
        types.d.is_signed = vgpu_need_one_of(d, "u32 s32");
    types.a.is_signed = vgpu_need_one_of(d, "u32 s32");
    types.b.is_signed = vgpu_need_one_of(d, "u32 s32");
    if (d->opcode[stem]) {
        select_parts(d, &video, types, d->opcode[stem] - '0');
    } else {
        select_scalar(d, &types.d, 0);
        select_scalar(d, &types.a, 1);
        select_scalar(d, &types.b, 2);
        types.b.position += 32;
        video.parts[video.part_count++] = types;
    }
    if (video.operation == VIDEO_MULTIPLY_ADD)
        take_multiply_add(d, &video);
    d->refused |= !d->opcode[stem] && differs_on_cards(&video);
    const uint32_t operands[] = {vgpu_target(d, vgpu_operand(d, 0), BITS_TYPE(32)),
                                 plain_source(d, 1), plain_source(d, 2), plain_source(d, 3)};
    vgpu_instruction *emitted = vgpu_emit_computation(d, vgpu_run_video);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->detail = vgpu_arena_copy(d->arena, &video, 1, sizeof video);
}
