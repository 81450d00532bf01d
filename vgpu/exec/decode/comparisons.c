// setp and set.
#include <stdio.h>

#include "exec/decode/decoder.h"

// In the order that take_comparison names them. The last four are the unsigned spellings.
static const char *const RELATIONS[] = {"eq",  "ne",  "lt",  "le",  "gt",  "ge",
                                        "equ", "neu", "ltu", "leu", "gtu", "geu",
                                        "num", "nan", "lt",  "le",  "gt",  "ge"};
enum { RELATION_EQUAL, RELATION_UNEQUAL };
static const char *const COMBINERS[] = {"and_pred", "or_pred", "xor_pred"};

typedef struct {
    ptx_type type;
    int relation, combiner;
    bool flush;
} comparison;

static comparison take_comparison(vgpu_decoder *d) {
    comparison how = {.type = vgpu_take_type(d)};
    how.relation =
        vgpu_need_one_of(d, "eq ne lt le gt ge equ neu ltu leu gtu geu num nan lo ls hi hs");
    how.combiner = vgpu_take_one_of(d, "and or xor");
    how.flush = vgpu_take(d, "ftz");
    return how;
}

static bool is_half(ptx_type type) {
    return type.kind == 'B' || (type.kind == 'f' && (type.bits == 16 || type.packed));
}

static uint32_t compared_source(vgpu_decoder *d, comparison how, uint32_t number, uint32_t which) {
    uint32_t source = vgpu_source(d, vgpu_operand(d, number), how.type);
    if (is_half(how.type))
        return vgpu_widen_half(d, source, how.type, which, 32, how.flush);
    return how.flush ? vgpu_apply(d, "flush_f32", vgpu_temporary(d, 32), source, 0, 0) : source;
}

// `which` picks one of two packed halves.
static uint32_t compare(vgpu_decoder *d, comparison how, uint32_t which, uint32_t result) {
    char name[32];
    const ptx_type type = is_half(how.type) ? FLOAT_TYPE(32) : how.type;
    bool sign_matters = type.kind == 'f' || how.relation > RELATION_UNEQUAL;
    snprintf(name, sizeof name, "setp_%s_%c%u", RELATIONS[how.relation],
             sign_matters ? type.kind : 'b', type.bits);
    uint32_t a = compared_source(d, how, 1, which), b = compared_source(d, how, 2, which);
    return vgpu_apply(d, name, result, a, b, 0);
}

static uint32_t combine(vgpu_decoder *d, comparison how, uint32_t outcome) {
    if (how.combiner < 0)
        return outcome;
    uint32_t other = vgpu_source(d, vgpu_operand(d, 3), PREDICATE_TYPE);
    return vgpu_apply(d, COMBINERS[how.combiner], vgpu_temporary(d, 1), outcome, other, 0);
}

void vgpu_decode_setp(vgpu_decoder *d) {
    comparison how = take_comparison(d);
    const ptx_operand *results = vgpu_operand(d, 0);
    if (results->kind != PTX_LIST && how.combiner < 0) {
        compare(d, how, 0, vgpu_target(d, results, PREDICATE_TYPE));
        return;
    }
    uint32_t outcomes[2] = {compare(d, how, 0, vgpu_temporary(d, 1)), vgpu_temporary(d, 1)};
    if (how.type.packed)
        compare(d, how, 1, outcomes[1]);
    else
        vgpu_apply(d, "not_pred", outcomes[1], outcomes[0], 0, 0);
    for (uint32_t i = 0; i < 2; i++)
        outcomes[i] = combine(d, how, outcomes[i]);
    for (uint32_t i = 0; i < 2; i++)
        vgpu_apply(d, "mov_pred", vgpu_target(d, vgpu_item(results, i), PREDICATE_TYPE),
                   outcomes[i], 0, 0);
}

void vgpu_decode_set(vgpu_decoder *d) {
    ptx_type type = vgpu_take_type(d);
    comparison how = take_comparison(d);
    uint32_t bits = how.type.packed ? 16 : type.bits;
    const bool gives_one = type.kind == 'f' || type.kind == 'B';
    uint64_t truth =
        gives_one ? vgpu_encode_float(1, (ptx_type){type.kind, bits, false}, ROUND_NEAREST) : ~0U;
    uint32_t result = vgpu_target(d, vgpu_operand(d, 0), type), halves[2] = {result};
    for (uint32_t which = 0; which < (how.type.packed ? 2 : 1); which++) {
        uint32_t outcome = combine(d, how, compare(d, how, which, vgpu_temporary(d, 1)));
        halves[which] =
            vgpu_apply_sized(d, "selp", bits, how.type.packed ? vgpu_temporary(d, bits) : result,
                             vgpu_constant(d, truth, bits), vgpu_constant(d, 0, bits), outcome);
    }
    if (how.type.packed)
        vgpu_apply(d, "pack_b32", result, halves[0], halves[1], 0);
}
