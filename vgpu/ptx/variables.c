// Types, and the declarations of variables and registers.
#include "ptx/parser.h"

enum { MOST_REGISTERS = 1 << 22, MOST_ALIGNMENT = 1 << 16 };

// Each is more than any card has. A function's own variables count together.
enum { MOST_SHARED_BYTES = 1 << 20, MOST_FRAME_BYTES = 1 << 22 };
static const uint64_t MOST_GLOBAL_BYTES = 1ULL << 40;

static const char *const SPACES[] = {[PTX_GLOBAL] = ".global",
                                     [PTX_CONSTANT] = ".const",
                                     [PTX_SHARED] = ".shared",
                                     [PTX_LOCAL] = ".local",
                                     [PTX_PARAMETER] = ".param"};

ptx_type vgpu_ptx_type(const char *word, size_t length) {
    static const struct {
        char name[8];
        ptx_type type;
    } TYPES[] = {
        {"b32", {'b', 32, false}},   {"u32", {'u', 32, false}},   {"s32", {'s', 32, false}},
        {"f32", {'f', 32, false}},   {"b64", {'b', 64, false}},   {"u64", {'u', 64, false}},
        {"s64", {'s', 64, false}},   {"f64", {'f', 64, false}},   {"b16", {'b', 16, false}},
        {"u16", {'u', 16, false}},   {"s16", {'s', 16, false}},   {"f16", {'f', 16, false}},
        {"b8", {'b', 8, false}},     {"u8", {'u', 8, false}},     {"s8", {'s', 8, false}},
        {"pred", {'p', 1, false}},   {"f16x2", {'f', 32, true}},  {"bf16", {'B', 16, false}},
        {"bf16x2", {'B', 32, true}}, {"s16x2", {'s', 32, true}},  {"u16x2", {'u', 32, true}},
        {"e4m3x2", {'E', 16, true}}, {"e5m2x2", {'f', 16, true}},
    };
    for (size_t i = 0; i < COUNT_OF(TYPES) && length < sizeof TYPES->name; i++)
        if (!TYPES[i].name[length] && !memcmp(TYPES[i].name, word, length))
            return TYPES[i].type;
    return (ptx_type){0};
}

static ptx_type type_here(const ptx_parser *p) {
    if (p->token.kind != TOKEN_DIRECTIVE)
        return (ptx_type){0};
    return vgpu_ptx_type(p->token.text + 1, p->token.length - 1);
}

static int space_here(const ptx_parser *p) {
    for (size_t space = 0; space < COUNT_OF(SPACES); space++)
        if (at(p, SPACES[space]))
            return (int)space;
    return -1;
}

bool vgpu_ptx_at_variable(const ptx_parser *p) {
    return space_here(p) >= 0;
}

// qualifiers := space (.align N | .attribute(...) | .v2 | .v4 | type | .ptr space? (.align N)?)*
static ptx_variable parse_qualifiers(ptx_parser *p) {
    if (space_here(p) < 0)
        vgpu_ptx_fail(p, "a state space");
    ptx_variable variable = {.space = space_here(p), .size = 1, .type = {'b', 64, false}};
    bool about_pointee = false;
    for (take(p); p->token.kind == TOKEN_DIRECTIVE;) {
        if (accept(p, ".align")) {
            uint32_t alignment = vgpu_ptx_parse_count(p, MOST_ALIGNMENT);
            variable.alignment = about_pointee ? variable.alignment : alignment;
        } else if (accept(p, ".attribute")) {
            expect(p, "(");
            variable.managed = at(p, ".managed");
            skip_past(p, ")");
        } else {
            about_pointee |= at(p, ".ptr");
            variable.size = at(p, ".v2") ? 2 : at(p, ".v4") ? 4 : variable.size;
            variable.type = type_here(p).bits >= 8 ? type_here(p) : variable.type;
            take(p);
        }
    }
    variable.size *= variable.type.bits / 8;
    variable.alignment = variable.alignment ? variable.alignment : variable.size;
    return variable;
}

// element := value | MASK(value)
static ptx_initializer parse_element(ptx_parser *p) {
    ptx_initializer element = {vgpu_ptx_parse_value(p), 0};
    if (element.value.kind == PTX_INTEGER && element.value.value && accept(p, "(")) {
        element.shift = __builtin_ctzll(element.value.value);
        element.value = vgpu_ptx_parse_value(p);
        expect(p, ")");
    }
    if (element.value.kind == PTX_FUNCTION)
        element.value.function->address_taken = true;
    return element;
}

// initializer := element | { initializer, ... }
static void parse_initializer(ptx_parser *p, ptx_variable *variable) {
    size_t depth = 0;
    do {
        while (accept(p, "{"))
            depth++;
        ptx_initializer element = parse_element(p);
        *ARENA_PUSH(p->arena, variable->initializers, variable->initializer_count) = element;
        while (depth && accept(p, "}"))
            depth--;
    } while (depth && accept(p, ","));
    uint64_t bytes = (uint64_t)variable->initializer_count * (variable->type.bits / 8);
    variable->size = variable->size ? variable->size : bytes;
    if (depth || bytes > variable->size)
        vgpu_ptx_fail(p, "the end of the initial values");
}

static ptx_variable *add_variable(ptx_parser *p, ptx_token name, ptx_variable qualifiers) {
    ptx_variable *variable = vgpu_arena_copy(p->arena, &qualifiers, 1, sizeof qualifiers);
    variable->name = token_text(p, name);
    variable->in_function = variable->space == PTX_LOCAL || variable->space == PTX_PARAMETER;
    if (variable->in_function && !p->function)
        vgpu_ptx_fail(p, "a function around this variable");
    if (variable->in_function) {
        variable->index = p->function->variable_count;
        *ARENA_PUSH(p->arena, p->function->variables, p->function->variable_count) = variable;
    } else {
        variable->index = p->module->variable_count;
        *ARENA_PUSH(p->arena, p->module->variables, p->module->variable_count) = variable;
    }
    vgpu_ptx_declare(p, name, (ptx_operand){.kind = PTX_VARIABLE, .variable = variable}, 0);
    return variable;
}

// shape := ([ N? ])* (= initializer)?
static void parse_shape(ptx_parser *p, ptx_variable *variable) {
    const bool in_frame = variable->space == PTX_LOCAL || variable->space == PTX_PARAMETER;
    const uint64_t most_bytes = in_frame                        ? MOST_FRAME_BYTES
                                : variable->space == PTX_SHARED ? MOST_SHARED_BYTES
                                                                : MOST_GLOBAL_BYTES;
    while (accept(p, "[")) {
        uint64_t most = variable->size ? most_bytes / variable->size : most_bytes;
        variable->size *= at(p, "]") ? 0 : vgpu_ptx_parse_count(p, most);
        expect(p, "]");
    }
    if (!in_frame && variable->space != PTX_SHARED && accept(p, "="))
        parse_initializer(p, variable);
    if (in_frame && p->function) {
        p->function->variable_bytes += variable->size + variable->alignment;
        if (p->function->variable_bytes > MOST_FRAME_BYTES)
            vgpu_ptx_fail(p, "less local memory");
    }
}

// declarator := name shape
static void parse_declarator(ptx_parser *p, ptx_variable qualifiers) {
    const ptx_token name = expect_name(p);
    ptx_operand meaning = {.kind = PTX_VARIABLE};
    if (!vgpu_ptx_find_linked(p, name, PTX_VARIABLE, &meaning)) {
        meaning.variable = add_variable(p, name, qualifiers);
        parse_shape(p, meaning.variable);
        vgpu_ptx_link(p, meaning.variable->name, meaning, true);
        return;
    }
    // Code that was read earlier points at the known variable, so it is filled in where it is.
    ptx_variable *known = meaning.variable, read = qualifiers;
    if (read.space != known->space)
        vgpu_ptx_fail(p, "the state space that another file gives this variable");
    vgpu_ptx_declare(p, name, meaning, 0);
    parse_shape(p, &read);
    read.name = known->name;
    read.index = known->index;
    if (vgpu_ptx_link(p, known->name, meaning, true))
        *known = read;
    else if (read.alignment > known->alignment)
        known->alignment = read.alignment;
}

// variables := qualifiers declarator (, declarator)* ;
void vgpu_ptx_parse_variables(ptx_parser *p) {
    ptx_variable qualifiers = parse_qualifiers(p);
    do
        parse_declarator(p, qualifiers);
    while (accept(p, ","));
    expect(p, ";");
}

// parameter := qualifiers declarator
void vgpu_ptx_parse_parameter(ptx_parser *p) {
    if (!at(p, ".param"))
        vgpu_ptx_fail(p, ".param");
    parse_declarator(p, parse_qualifiers(p));
}

// registers := .reg type name (< N >)? (, name (< N >)?)* ;
void vgpu_ptx_parse_registers(ptx_parser *p) {
    expect(p, ".reg");
    ptx_operand first = {.kind = PTX_REGISTER, .bits = at(p, ".b128") ? 128 : type_here(p).bits};
    if (!first.bits)
        vgpu_ptx_fail(p, "a scalar register type");
    take(p);
    do {
        ptx_token name = expect_name(p);
        uint32_t range = 0;
        if (accept(p, "<")) {
            range = vgpu_ptx_parse_count(p, MOST_REGISTERS);
            expect(p, ">");
        }
        first.index = p->function->register_count;
        p->function->register_count += (range ? range : 1) * registers_in(first.bits);
        if (p->function->register_count > MOST_REGISTERS)
            vgpu_ptx_fail(p, "fewer registers");
        vgpu_ptx_declare(p, name, first, range);
    } while (accept(p, ","));
    expect(p, ";");
}
