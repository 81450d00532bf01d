// Questions about an instruction's spelling and operands.
#include <string.h>

#include "ptx/module.h"

int vgpu_ptx_position(const char *word, size_t length, const char *words) {
    for (int position = 0; *words; position++) {
        size_t candidate = strcspn(words, " ");
        if (candidate == length && !memcmp(word, words, length))
            return position;
        words += candidate + (words[candidate] == ' ');
    }
    return -1;
}

bool vgpu_ptx_is(const ptx_instruction *instruction, const char *opcodes) {
    const char *mnemonic = instruction->mnemonic;
    return vgpu_ptx_position(mnemonic, strcspn(mnemonic, "."), opcodes) >= 0;
}

bool vgpu_ptx_has(const ptx_instruction *instruction, const char *modifiers) {
    for (const char *dot = instruction->mnemonic; (dot = strchr(dot, '.')); dot++)
        if (vgpu_ptx_position(dot + 1, strcspn(dot + 1, ".:"), modifiers) >= 0)
            return true;
    return false;
}

const ptx_operand *vgpu_ptx_operand(const ptx_instruction *instruction, uint32_t number) {
    static const ptx_operand SINK = {.kind = PTX_SINK};
    return number < instruction->operand_count ? &instruction->operands[number] : &SINK;
}

const ptx_operand *vgpu_ptx_items(const ptx_operand *operand, uint32_t *count) {
    *count = operand->kind == PTX_LIST ? operand->index : 1;
    return operand->kind == PTX_LIST ? operand->items : operand;
}

bool vgpu_ptx_has_result(const ptx_instruction *instruction) {
    if (!instruction->operand_count || instruction->operands[0].bracketed)
        return false;
    if (vgpu_ptx_is(instruction, "bar barrier"))
        return vgpu_ptx_has(instruction, "red");
    return !vgpu_ptx_is(instruction, "bra brx call nanosleep stackrestore");
}

const ptx_operand *vgpu_ptx_address(const ptx_instruction *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].bracketed)
            return &instruction->operands[i];
    return NULL;
}
