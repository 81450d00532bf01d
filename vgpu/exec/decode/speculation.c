// nvcc turns `if (first) x += carry;` into a load by every thread and a selection, because a load
// from a fixed address cannot fault. The other threads would seem to race for `carry`, so this
// moves such a load down to its selection and gives it the condition back.
#include "exec/decode/decoder.h"

enum { WINDOW = 16 };

static bool is_opcode(const ptx_instruction *instruction, const char *opcode) {
    size_t length = strlen(opcode);
    return !strncmp(instruction->mnemonic, opcode, length) && instruction->mnemonic[length] == '.';
}

static bool is_plain_load(const ptx_instruction *instruction) {
    return is_opcode(instruction, "ld.shared") || is_opcode(instruction, "ld.global");
}

// Whether all it does is to give a register the only value that it ever has.
static bool only_defines(const vgpu_decoder *d, const ptx_instruction *instruction) {
    static const char *const PURE[] = {"add", "sub", "mul", "mad", "fma",  "div",  "neg",
                                       "abs", "min", "max", "and", "or",   "xor",  "not",
                                       "shl", "shr", "mov", "cvt", "cvta", "setp", "selp"};
    bool pure = is_plain_load(instruction);
    for (size_t i = 0; i < COUNT_OF(PURE); i++)
        pure |= is_opcode(instruction, PURE[i]);
    const ptx_operand *result = instruction->operands;
    return pure && !strstr(instruction->mnemonic, ".cc") && instruction->operand_count > 1 &&
           result->kind == PTX_REGISTER && d->registers[result->index].sets == 1;
}

// Which of its sources is the result of `producer`, or 0.
static uint32_t source_from(const ptx_instruction *instruction, const ptx_instruction *producer) {
    for (uint32_t i = 1; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_REGISTER &&
            instruction->operands[i].index == producer->operands->index)
            return i;
    return 0;
}

// Puts the instructions that `chain` has a bit for after the others, keeping each group's order.
static void move_to_end(ptx_instruction *code, uint32_t count, uint32_t chain) {
    ptx_instruction moved[WINDOW];
    uint32_t kept_count = 0, moved_count = 0;
    for (uint32_t i = 0; i < count; i++)
        *(chain >> i & 1 ? &moved[moved_count++] : &code[kept_count++]) = code[i];
    memcpy(code + kept_count, moved, moved_count * sizeof *moved);
}

// Follows the loaded value through instructions that are each its only user, as far as a selp.
static bool guard_load(vgpu_decoder *d, ptx_instruction *code, uint32_t count) {
    const ptx_instruction *last = code;
    for (uint32_t i = 1, chain = 1; i < count && i < WINDOW; i++) {
        uint32_t source = source_from(&code[i], last);
        if (d->registers[last->operands->index].uses_left != 2)
            return false;
        if (is_opcode(&code[i], "selp") && code[i].operand_count == 4 && source % 3 &&
            code[i].operands[3].kind == PTX_REGISTER) {
            code->guard = vgpu_arena_copy(d->arena, &code[i].operands[3], 1, sizeof *code->guard);
            code->guard->negated ^= source == 2;
            move_to_end(code, i, chain);
            return true;
        }
        if (!only_defines(d, &code[i]) || (source && is_plain_load(&code[i])))
            return false;
        chain |= (source != 0) << i;
        last = source ? &code[i] : last;
    }
    return false;
}

void vgpu_guard_speculated_loads(vgpu_decoder *d, ptx_instruction *code, uint32_t count) {
    for (uint32_t i = 0; i < count;) {
        bool suspect = is_plain_load(&code[i]) && !code[i].guard && only_defines(d, &code[i]) &&
                       code[i].operands[1].kind == PTX_VARIABLE;
        if (!suspect || !guard_load(d, code + i, count - i))
            i++;
    }
}
