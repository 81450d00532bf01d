// A function's statements, labels and source lines.
#include "ptx/parser.h"

enum { MOST_NESTING = 64, MOST_OPERANDS = 16 };

// position := FILE LINE COLUMN
static uint64_t parse_position(ptx_parser *p, ptx_location *location) {
    location->file = vgpu_ptx_parse_file_number(p);
    location->line = vgpu_ptx_parse_count(p, UINT32_MAX);
    uint64_t column = vgpu_ptx_parse_count(p, UINT32_MAX);
    return (uint64_t)location->file << 48 ^ (uint64_t)location->line << 20 ^ column;
}

// Open addressing with a short probe: a position that is pushed out only shortens a chain.
static size_t location_slot(const ptx_parser *p, uint64_t key) {
    size_t slot = key * 0x9E3779B97F4A7C15ULL >> 52;
    for (int tries = 0; tries < 8; tries++, slot = (slot + 1) % LOCATION_SLOTS)
        if (!p->seen_locations[slot].location || p->seen_locations[slot].key == key)
            break;
    return slot;
}

// inlined_at names a position, whose latest .loc says where that in turn was inlined.
static const ptx_location *parse_caller(ptx_parser *p) {
    ptx_location caller = {0};
    uint64_t key = parse_position(p, &caller);
    size_t slot = location_slot(p, key);
    if (p->seen_locations[slot].location && p->seen_locations[slot].key == key)
        return p->seen_locations[slot].location;
    return vgpu_arena_copy(p->arena, &caller, 1, sizeof caller);
}

// location := .loc position (, function_name value , inlined_at position)?
static void parse_location(ptx_parser *p) {
    ptx_location *location = vgpu_arena_take(p->arena, 1, sizeof *location);
    uint64_t key = parse_position(p, location);
    if (accept(p, ",")) {
        skip_past(p, "inlined_at");
        location->inlined_at = parse_caller(p);
    }
    size_t slot = location_slot(p, key);
    p->seen_locations[slot].key = key;
    p->seen_locations[slot].location = location;
    if (location->line)
        p->location = location;
}

static const char *parse_mnemonic(ptx_parser *p, ptx_token first) {
    char text[256];
    size_t length = 0;
    for (ptx_token part = first;; part = take(p)) {
        if (part.length >= sizeof text - length)
            vgpu_ptx_fail(p, "a shorter instruction name");
        memcpy(text + length, part.text, part.length);
        length += part.length;
        if (p->token.kind != TOKEN_DIRECTIVE)
            return vgpu_arena_text(p->arena, text, length);
    }
}

static void note_taken_addresses(const ptx_instruction *instruction) {
    if (!strncmp(instruction->mnemonic, "call", 4))
        return;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_FUNCTION)
            instruction->operands[i].function->address_taken = true;
}

// instruction := mnemonic (operand (, operand)*)? ;
static void parse_instruction(ptx_parser *p, ptx_operand *guard, ptx_token first) {
    ptx_instruction instruction = {parse_mnemonic(p, first), .guard = guard,
                                   .location = p->location};
    ptx_operand operands[MOST_OPERANDS];
    uint32_t count = 0;
    while (!accept(p, ";")) {
        if (count == MOST_OPERANDS)
            vgpu_ptx_fail(p, ";");
        if (count)
            expect(p, ",");
        operands[count++] = vgpu_ptx_parse_operand(p);
    }
    instruction.operands = vgpu_arena_copy(p->arena, operands, count, sizeof *operands);
    instruction.operand_count = count;
    note_taken_addresses(&instruction);
    *ARENA_PUSH(p->arena, p->function->instructions, p->function->instruction_count) = instruction;
}

// label := name : ((.callprototype | .calltargets) ... ;)?
static void parse_label(ptx_parser *p, ptx_token name) {
    ptx_operand meaning = {.kind = PTX_LABEL, .index = p->function->instruction_count};
    if (at(p, ".callprototype") || at(p, ".calltargets")) {
        skip_past(p, ";");
        meaning.kind = PTX_SINK;
    } else if (accept(p, ".branchtargets")) {
        meaning = (ptx_operand){.kind = PTX_LIST};
        do {
            ptx_operand target = vgpu_ptx_parse_value(p);
            *ARENA_PUSH(p->arena, meaning.items, meaning.index) = target;
        } while (accept(p, ","));
        expect(p, ";");
    }
    vgpu_ptx_declare(p, name, meaning, 0);
}

static void resolve_labels(ptx_parser *p, ptx_operand *operands, uint32_t count, bool last_chance) {
    for (ptx_operand *operand = operands; count--; operand++) {
        ptx_operand label;
        if (operand->kind == PTX_LIST)
            resolve_labels(p, operand->items, operand->index, last_chance);
        if (operand->kind != PTX_LABEL || operand->index != UINT32_MAX)
            continue;
        if (vgpu_ptx_look_up(p, operand->name, strlen(operand->name), &label) &&
            label.kind == PTX_LABEL)
            operand->index = label.index;
        else if (last_chance)
            vgpu_ptx_fail(p, operand->name);
    }
}

// statement := .loc ... | .pragma ... ; | registers | variables | label | (@ value)? instruction
static void parse_statement(ptx_parser *p) {
    if (accept(p, ".loc")) {
        parse_location(p);
    } else if (accept(p, ".pragma") || at(p, ";")) {
        skip_past(p, ";");
    } else if (at(p, ".reg")) {
        vgpu_ptx_parse_registers(p);
    } else if (vgpu_ptx_at_variable(p)) {
        vgpu_ptx_parse_variables(p);
    } else if (accept(p, "@")) {
        ptx_operand guard = vgpu_ptx_parse_value(p);
        if (guard.kind != PTX_REGISTER || guard.bits != 1)
            vgpu_ptx_fail(p, "a predicate before this");
        parse_instruction(p, vgpu_arena_copy(p->arena, &guard, 1, sizeof guard), expect_name(p));
    } else {
        ptx_token name = expect_name(p);
        if (accept(p, ":"))
            parse_label(p, name);
        else
            parse_instruction(p, NULL, name);
    }
}

// scope := { (scope | statement)* }
static void parse_scope(ptx_parser *p, int depth) {
    const ptx_symbol *outside = p->newest;
    uint32_t first = p->function->instruction_count;
    if (depth == MOST_NESTING)
        vgpu_ptx_fail(p, "fewer nested braces");
    expect(p, "{");
    while (!accept(p, "}")) {
        if (at(p, "{"))
            parse_scope(p, depth + 1);
        else
            parse_statement(p);
    }
    for (uint32_t i = first; i < p->function->instruction_count; i++) {
        ptx_instruction *instruction = &p->function->instructions[i];
        resolve_labels(p, instruction->operands, instruction->operand_count, depth == 0);
    }
    vgpu_ptx_leave_scope(p, outside);
}

void vgpu_ptx_skip_braces(ptx_parser *p) {
    expect(p, "{");
    for (size_t depth = 1; depth; take(p)) {
        if (p->token.kind == TOKEN_END)
            vgpu_ptx_fail(p, "}");
        depth += at(p, "{");
        depth -= at(p, "}");
    }
}

// A body that cannot be read is skipped, so that it fails only the launches that need it.
void vgpu_ptx_parse_body(ptx_parser *p) {
    const ptx_token start = p->token;
    jmp_buf on_error, *outer = p->on_error;
    p->location = NULL;
    memset(p->seen_locations, 0, sizeof p->seen_locations);
    p->on_error = &on_error;
    if (!setjmp(on_error)) {
        parse_scope(p, 0);
        p->on_error = outer;
        return;
    }
    p->on_error = outer;
    p->function->error = p->error;
    p->function->instruction_count = 0;
    p->token = start;
    vgpu_ptx_skip_braces(p);
}
