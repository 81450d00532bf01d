#include "check/estimate/costs.h"

#include <stdlib.h>

#include "protocol/rates.h"

static const vgpu_cost FOLDED = {0};

static vgpu_cost on_unit(vgpu_limit unit, vgpu_rate rate) {
    return (vgpu_cost){1, unit, rate.cycles, rate.latency};
}

// Instructions that more than one unit can execute, as fast as they are issued.
static vgpu_cost plain(double instructions) {
    return (vgpu_cost){instructions, LIMIT_ISSUE, 0, VGPU_RATES.single_fma.latency};
}

// The assembler makes a sequence of it, which counts as the instructions that take as long.
static vgpu_cost expanded(vgpu_rate rate) {
    return (vgpu_cost){rate.cycles / VGPU_RATES.single_fma.cycles, LIMIT_ISSUE, 0, rate.latency};
}

static vgpu_cost twice(vgpu_cost cost) {
    return (vgpu_cost){2 * cost.instructions, cost.unit, 2 * cost.cycles, 2 * cost.latency};
}

// The n-th type in the mnemonic, from 0.
static ptx_type type_of(const ptx_instruction *instruction, int n) {
    for (const char *dot = instruction->mnemonic; (dot = strchr(dot, '.')); dot++) {
        const ptx_type type = vgpu_ptx_type(dot + 1, strcspn(dot + 1, "."));
        if (type.kind && n-- == 0)
            return type;
    }
    return (ptx_type){0};
}

static bool is_real(ptx_type type) {
    return type.kind == 'f' || type.kind == 'B';
}

static bool has_literal(const ptx_instruction *instruction) {
    return vgpu_ptx_operand(instruction, 2)->kind == PTX_INTEGER;
}

static ptx_list users_of(const ptx_flow *flow, uint32_t number) {
    const ptx_list results = flow->results[number];
    const bool is_only_source = results.count == 1 && flow->sets[results.items[0]].count == 1;
    return is_only_source ? flow->uses[results.items[0]] : (ptx_list){0};
}

// The one instruction that uses the result, if it has one of these opcodes; else NULL.
static const ptx_instruction *only_user(const ptx_flow *flow, uint32_t number,
                                        const char *opcodes) {
    const ptx_list users = users_of(flow, number);
    if (users.count != 1)
        return NULL;
    const ptx_instruction *user = &flow->function->instructions[users.items[0]];
    return vgpu_ptx_is(user, opcodes) ? user : NULL;
}

static bool is_only_added(const ptx_flow *flow, uint32_t number) {
    FOR_EACH_ITEM (user, users_of(flow, number))
        if (!vgpu_ptx_is(&flow->function->instructions[user], "add sub"))
            return false;
    return users_of(flow, number).count > 0;
}

// An access has room for a constant offset.
static bool is_only_an_address(const ptx_flow *flow, uint32_t number) {
    FOR_EACH_ITEM (user, users_of(flow, number)) {
        const ptx_operand *address = vgpu_ptx_address(&flow->function->instructions[user]);
        if (!address || address->kind != PTX_REGISTER ||
            address->index != flow->results[number].items[0])
            return false;
    }
    return users_of(flow, number).count > 0;
}

static bool has_source_from(const ptx_flow *flow, uint32_t number, const char *opcodes) {
    const ptx_instruction *instruction = &flow->function->instructions[number];
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        const ptx_instruction *source = vgpu_ptx_definition(flow, &instruction->operands[i]);
        if (source && vgpu_ptx_is(source, opcodes))
            return true;
    }
    return false;
}

// Additions and logic have three inputs, so the first of two in a row is free.
static bool joins_the_next(const ptx_flow *flow, uint32_t number, const char *opcodes) {
    return only_user(flow, number, opcodes) && !has_source_from(flow, number, opcodes);
}

static vgpu_cost integer_cost(const ptx_flow *flow, uint32_t number, ptx_type type) {
    const vgpu_rates *rates = &VGPU_RATES;
    const ptx_instruction *instruction = &flow->function->instructions[number];
    const bool is_long = type.bits == 64;
    const vgpu_cost logic = on_unit(LIMIT_LOGIC, rates->integer_logic);
    const vgpu_cost multiply =
        is_long ? expanded(rates->long_multiply) : on_unit(LIMIT_MULTIPLY, rates->integer_multiply);
    if (vgpu_ptx_is(instruction, "add sub")) {
        if ((has_literal(instruction) && is_only_an_address(flow, number)) ||
            joins_the_next(flow, number, "add sub"))
            return FOLDED;
        // One instruction adds a 32-bit index, times its element's size, to a pointer.
        return plain(is_long && !has_source_from(flow, number, "mul") ? 2 : 1);
    }
    const bool scales = vgpu_ptx_is(instruction, "shl") && has_literal(instruction);
    if (scales || (vgpu_ptx_is(instruction, "mul") && !is_long && !vgpu_ptx_has(instruction, "hi")))
        if (is_only_added(flow, number))
            return FOLDED;
    if (scales)
        return plain(is_long ? 2 : 1);
    if (vgpu_ptx_is(instruction, "mul mad mul24 mad24 madc dp4a dp2a"))
        return multiply;
    if (vgpu_ptx_is(instruction, "div rem"))
        return expanded(is_long ? rates->long_divide : rates->integer_divide);
    if (vgpu_ptx_is(instruction, "popc clz bfind brev"))
        return on_unit(LIMIT_SPECIAL, rates->special);
    if (vgpu_ptx_is(instruction, "and or xor not") && joins_the_next(flow, number, "and or xor"))
        return FOLDED;
    return is_long ? twice(logic) : logic;
}

static vgpu_cost real_cost(const ptx_flow *flow, uint32_t number, ptx_type type) {
    const vgpu_rates *rates = &VGPU_RATES;
    const ptx_instruction *instruction = &flow->function->instructions[number];
    const bool is_double = type.bits == 64;
    // Without a stated rounding, a product may be fused with the sum that it goes into.
    const bool may_fuse = vgpu_ptx_is(instruction, "mul") && !vgpu_ptx_has(instruction, "rn");
    if (vgpu_ptx_is(instruction, "neg abs") || (may_fuse && only_user(flow, number, "add sub")))
        return FOLDED;
    if (vgpu_ptx_has(instruction, "approx full")) {
        // Most need their argument scaled first.
        vgpu_cost cost = on_unit(LIMIT_SPECIAL, rates->special);
        cost.instructions = vgpu_ptx_has(instruction, "ftz") ? 1 : 2;
        return cost;
    }
    if (vgpu_ptx_is(instruction, "div"))
        return expanded(is_double ? rates->double_divide : rates->single_divide);
    if (vgpu_ptx_is(instruction, "sqrt rcp"))
        return expanded(is_double ? rates->double_root : rates->single_root);
    if (is_double)
        return on_unit(LIMIT_DOUBLE, rates->double_fma);
    if (type.bits == 16 || type.packed)
        return on_unit(LIMIT_MULTIPLY, rates->half_fma);
    return vgpu_ptx_is(instruction, "add sub mul fma mad")
               ? plain(1)
               : on_unit(LIMIT_LOGIC, rates->integer_logic);
}

static vgpu_cost conversion_cost(const ptx_instruction *instruction) {
    const ptx_type to = type_of(instruction, 0), from = type_of(instruction, 1);
    if (!is_real(to) && !is_real(from))
        return from.kind == 's' && to.bits > from.bits ? plain(1) : FOLDED;
    const bool rounds_to_integer = vgpu_ptx_has(instruction, "rni rzi rmi rpi");
    if (rounds_to_integer || to.bits == 64 || from.bits == 64)
        return on_unit(LIMIT_SPECIAL, VGPU_RATES.special);
    return on_unit(LIMIT_LOGIC, VGPU_RATES.integer_logic);
}

typedef struct {
    double m, n, k;
} matrix_shape;

// From a modifier such as .m16n8k16. What it leaves out is 1.
static matrix_shape shape_of(const ptx_instruction *instruction) {
    double sides[3] = {1, 1, 1};
    for (const char *dot = instruction->mnemonic; (dot = strstr(dot, ".m")); dot++) {
        char *at = (char *)dot + 1;
        for (int i = 0; i < 3 && *at == "mnk"[i] && at[1] >= '1' && at[1] <= '9'; i++)
            sides[i] = (uint16_t)strtoul(at + 1, &at, 10);
    }
    return (matrix_shape){sides[0], sides[1], sides[2]};
}

static vgpu_cost tensor_cost(const ptx_instruction *instruction) {
    const vgpu_rates *rates = &VGPU_RATES;
    const matrix_shape shape = shape_of(instruction);
    const vgpu_tensor_rate rate = vgpu_ptx_has(instruction, "f64")    ? rates->tensor_double
                                  : vgpu_ptx_has(instruction, "tf32") ? rates->tensor_tf32
                                  : vgpu_ptx_has(instruction, "s32")  ? rates->tensor_byte
                                                                      : rates->tensor_half;
    const double products = shape.m * shape.n * shape.k / (vgpu_ptx_has(instruction, "sp") ? 2 : 1);
    return (vgpu_cost){1, LIMIT_TENSOR, products / rate.products_per_cycle, rate.latency};
}

// A parameter, or a constant at a fixed address, is an operand of the instruction that uses it.
static bool is_operand(const ptx_instruction *instruction) {
    const ptx_operand *address = vgpu_ptx_address(instruction);
    return vgpu_ptx_has(instruction, "param") ||
           (vgpu_ptx_has(instruction, "const") && address && address->kind == PTX_VARIABLE);
}

// A thread's or a block's index takes an instruction. The launch's shape is a constant.
static bool reads_an_index(const ptx_instruction *instruction) {
    const ptx_operand *source = vgpu_ptx_operand(instruction, 1);
    return source->kind == PTX_SPECIAL && strncmp(source->name, "%n", 2) != 0;
}

vgpu_cost vgpu_cost_of(const ptx_flow *flow, uint32_t number) {
    const vgpu_rates *rates = &VGPU_RATES;
    const ptx_instruction *instruction = &flow->function->instructions[number];
    const ptx_type type = type_of(instruction, 0);
    if (vgpu_ptx_is(instruction, "mov cvta"))
        return reads_an_index(instruction) ? plain(1) : FOLDED;
    if (vgpu_ptx_is(instruction, "ld st ldu"))
        return is_operand(instruction) ? FOLDED : plain(1);
    if (vgpu_ptx_is(instruction, "cvt"))
        return conversion_cost(instruction);
    if (vgpu_ptx_is(instruction, "mma wgmma") || vgpu_ptx_has(instruction, "mma"))
        return tensor_cost(instruction);
    if (vgpu_ptx_is(instruction, "shfl"))
        return on_unit(LIMIT_L1, rates->shuffle);
    if (vgpu_ptx_is(instruction, "vote"))
        return on_unit(LIMIT_LOGIC, rates->vote);
    if (vgpu_ptx_is(instruction, "redux"))
        return on_unit(LIMIT_SPECIAL, rates->warp_reduce);
    if (vgpu_ptx_is(instruction, "match"))
        return on_unit(LIMIT_SPECIAL, rates->match);
    if (vgpu_ptx_is(instruction, "tex tld4 suld sust"))
        return on_unit(LIMIT_TEXTURE, rates->texture);
    if (vgpu_ptx_is(instruction, "membar fence") && vgpu_ptx_has(instruction, "gl gpu sys"))
        return on_unit(LIMIT_L1, rates->fence);
    if (vgpu_ptx_is(instruction, "bar barrier"))
        return vgpu_ptx_has(instruction, "warp") ? plain(1)
                                                 : on_unit(LIMIT_BARRIERS, rates->barrier);
    if (vgpu_ptx_address(instruction) || !type.kind)
        return plain(1);
    // A comparison can combine its result with another predicate.
    if (type.kind == 'p')
        return FOLDED;
    if (vgpu_ptx_is(instruction, "selp"))
        return type.bits == 64 ? twice(on_unit(LIMIT_LOGIC, rates->integer_logic))
                               : on_unit(LIMIT_LOGIC, rates->integer_logic);
    return is_real(type) ? real_cost(flow, number, type) : integer_cost(flow, number, type);
}
