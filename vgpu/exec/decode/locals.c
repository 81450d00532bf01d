// Finds the arrays in a kernel's one block of local memory. The compiler takes each one's address
// with an `add.u64` of its offset to the block's, and that offset is given the array's tag.
#include "exec/addresses.h"
#include "exec/decode/decoder.h"

typedef struct {
    vgpu_extent block;
    uint32_t pointers[2]; // the registers with its local and its generic address
} depot;

static bool is_depot_pointer(const depot *found, const ptx_operand *operand) {
    return operand->kind == PTX_REGISTER &&
           (operand->index == found->pointers[0] || operand->index == found->pointers[1]);
}

static depot find_depot(const vgpu_routine *routine) {
    const ptx_function *function = routine->function;
    depot found = {.pointers = {UINT32_MAX, UINT32_MAX}};
    for (uint32_t i = 0; i < 2 && i < function->instruction_count; i++) {
        const ptx_instruction *instruction = &function->instructions[i];
        const ptx_operand *operands = instruction->operands;
        if (instruction->operand_count != 2)
            break;
        if (operands[1].kind == PTX_VARIABLE && operands[1].variable->space == PTX_LOCAL &&
            !strncmp(operands[1].variable->name, "__local_depot", strlen("__local_depot")))
            found.block = routine->variables[operands[1].variable->index];
        else if (!is_depot_pointer(&found, &operands[1]))
            break;
        found.pointers[i] = operands[0].index;
    }
    return found;
}

static bool takes_array_address(const depot *found, const ptx_instruction *instruction) {
    const ptx_operand *operands = instruction->operands;
    return instruction->operand_count == 3 && is_depot_pointer(found, &operands[1]) &&
           operands[2].kind == PTX_INTEGER && operands[2].value < found->block.size &&
           !strcmp(instruction->mnemonic, "add.u64");
}

// Counted from 1; 0 when there are too many.
static uint32_t number_of(vgpu_decoder *d, uint32_t offset) {
    vgpu_kernel *kernel = d->kernel;
    for (uint32_t i = 0; i < kernel->local_array_count; i++)
        if (kernel->local_arrays[i].offset == offset)
            return i + 1;
    if (kernel->local_array_count == MOST_LOCAL_ARRAYS)
        return 0;
    ARENA_PUSH(d->arena, kernel->local_arrays, kernel->local_array_count)->offset = offset;
    return kernel->local_array_count;
}

// Each array ends where the next begins.
static void measure_arrays(vgpu_extent *arrays, uint32_t count, uint32_t block_end) {
    for (vgpu_extent *array = arrays; array < arrays + count; array++) {
        uint32_t end = block_end;
        for (const vgpu_extent *other = arrays; other < arrays + count; other++)
            end = other->offset > array->offset && other->offset < end ? other->offset : end;
        array->size = end - array->offset;
    }
}

void vgpu_tell_local_arrays_apart(vgpu_decoder *d) {
    vgpu_kernel *kernel = d->kernel;
    const ptx_function *function = kernel->main->function;
    const depot found = find_depot(kernel->main);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        ptx_instruction *instruction = &d->instructions[i];
        if (!takes_array_address(&found, instruction))
            continue;
        // The module's own operands stay as they are, since a kernel may be decoded twice.
        instruction->operands =
            vgpu_arena_copy(&d->scratch, instruction->operands, 3, sizeof(ptx_operand));
        uint64_t *offset = &instruction->operands[2].value;
        *offset += local_array_tag(number_of(d, found.block.offset + *offset));
    }
    measure_arrays(kernel->local_arrays, kernel->local_array_count,
                   found.block.offset + found.block.size);
}
