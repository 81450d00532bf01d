#include "client/core/processor.h"

#ifdef __x86_64__

enum { TRAP_FLAG = 1 << 8, DIRECTION_FLAG = 1 << 10 };
enum { ERROR_WAS_WRITE = 1 << 1, ERROR_WAS_FETCH = 1 << 4 };
enum { REP = 0xF3, REX_W = 0x48, MOVSB = 0xA4, MOVS = 0xA5, STOSB = 0xAA, STOS = 0xAB };

// memcpy and memset use `rep movs` and `rep stos`, upwards.
static uint64_t string_bytes(const greg_t *registers) {
    const uint8_t *code = (const uint8_t *)registers[REG_RIP];
    if (code[0] != REP || registers[REG_EFL] & DIRECTION_FLAG)
        return 0;
    const bool wide = code[1] == REX_W;
    const uint8_t opcode = code[wide ? 2 : 1];
    if (opcode == MOVSB || opcode == STOSB)
        return registers[REG_RCX];
    return opcode == MOVS || opcode == STOS ? registers[REG_RCX] * (wide ? 8 : 4) : 0;
}

vgpu_fault vgpu_describe_fault(const siginfo_t *details, const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    vgpu_fault fault = {.address = (uintptr_t)details->si_addr,
                        .instruction = registers[REG_RIP],
                        .writes = registers[REG_ERR] & ERROR_WAS_WRITE};
    if (details->si_code == SEGV_ACCERR && !(registers[REG_ERR] & ERROR_WAS_FETCH))
        fault.string_bytes = string_bytes(registers);
    return fault;
}

bool vgpu_start_stepping(ucontext_t *context) {
    if (sigismember(&context->uc_sigmask, SIGTRAP))
        return false;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    return true;
}

void vgpu_stop_stepping(ucontext_t *context) {
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

#else

vgpu_fault vgpu_describe_fault(const siginfo_t *details, const ucontext_t *context) {
    (void)context;
    return (vgpu_fault){.address = (uintptr_t)details->si_addr};
}

bool vgpu_start_stepping(ucontext_t *context) {
    (void)context;
    return false;
}

void vgpu_stop_stepping(ucontext_t *context) {
    (void)context;
}

#endif
