#include <stdlib.h>
#include <string.h>

#include "ptx/parser.h"

static uint64_t decimal_bits(const char *text, char **rest) {
    const double number = strtod(text, rest);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

// number := 0f HEX | 0d HEX | DECIMAL.DECIMAL | (0b BINARY | C's integers) U?
static ptx_operand parse_number(ptx_parser *p) {
    char text[80] = "", *rest = text;
    if (p->token.kind != TOKEN_NUMBER || p->token.length >= sizeof text)
        vgpu_ptx_fail(p, "a number");
    memcpy(text, p->token.text, p->token.length);
    int prefix = text[0] == '0' ? text[1] | 32 : 0;
    ptx_operand number = {.kind = PTX_INTEGER};
    if (prefix == 'f' || prefix == 'd') {
        number.kind = prefix == 'f' ? PTX_SINGLE : PTX_DOUBLE;
        number.value = strtoull(text + 2, &rest, 16);
    } else if (strchr(text, '.')) {
        number.kind = PTX_DOUBLE;
        number.value = decimal_bits(text, &rest);
    } else {
        number.value = prefix == 'b' ? strtoull(text + 2, &rest, 2) : strtoull(text, &rest, 0);
        rest += *rest == 'U';
    }
    if (*rest)
        vgpu_ptx_fail(p, "a number");
    take(p);
    return number;
}

uint64_t vgpu_ptx_parse_count(ptx_parser *p, uint64_t most) {
    ptx_operand number = parse_number(p);
    if (number.kind != PTX_INTEGER || number.value > most)
        vgpu_ptx_fail(p, "a smaller whole number before this");
    return number.value;
}

// signed-number := -? number
static ptx_operand parse_signed_number(ptx_parser *p) {
    bool negative = accept(p, "-");
    ptx_operand number = parse_number(p);
    if (negative && number.kind == PTX_INTEGER)
        number.value = -number.value;
    else if (negative)
        number.value ^= 1ULL << (number.kind == PTX_SINGLE ? 31 : 63);
    return number;
}

static ptx_operand halves_of(ptx_parser *p, ptx_operand wide) {
    const ptx_operand halves[] = {{.kind = PTX_REGISTER, .bits = 64, .index = wide.index},
                                  {.kind = PTX_REGISTER, .bits = 64, .index = wide.index + 1}};
    return (ptx_operand){.kind = PTX_LIST,
                         .index = 2,
                         .items = vgpu_arena_copy(p->arena, halves, 2, sizeof *halves)};
}

// A label may be defined later, so it keeps its name until its scope closes.
static ptx_operand parse_name(ptx_parser *p) {
    if (accept(p, "_"))
        return (ptx_operand){.kind = PTX_SINK};
    if (accept(p, "WARP_SZ"))
        return (ptx_operand){.kind = PTX_INTEGER, .value = 32};
    ptx_token name = expect_name(p);
    ptx_operand meaning;
    if (vgpu_ptx_look_up(p, name.text, name.length, &meaning) && meaning.kind != PTX_LABEL)
        return meaning.bits == 128 ? halves_of(p, meaning) : meaning;
    const char *dot = memchr(name.text, '.', name.length);
    if (dot && vgpu_ptx_look_up(p, name.text, dot - name.text, &meaning) &&
        meaning.kind == PTX_REGISTER && meaning.bits == 32) {
        meaning.selector = token_text(p, name) + (dot + 1 - name.text);
        return meaning;
    }
    return (ptx_operand){.kind = name.text[0] == '%' ? PTX_SPECIAL : PTX_LABEL,
                         .index = UINT32_MAX,
                         .name = token_text(p, name)};
}

// value := ((! | -)? name | generic(name) | signed-number) (+ signed-number | - number)*
ptx_operand vgpu_ptx_parse_value(ptx_parser *p) {
    const bool name_follows =
        at(p, "-") && vgpu_ptx_next_token(p->token, p->end).kind == TOKEN_WORD;
    bool negated = accept(p, name_follows ? "-" : "!");
    bool generic = !p->function && accept(p, "generic");
    if (generic)
        expect(p, "(");
    ptx_operand value = p->token.kind == TOKEN_WORD ? parse_name(p) : parse_signed_number(p);
    if (generic)
        expect(p, ")");
    value.negated = negated;
    while (accept(p, "+") || at(p, "-"))
        value.value += parse_signed_number(p).value;
    return value;
}

static ptx_operand parse_list(ptx_parser *p, const char *closer) {
    ptx_operand list = {.kind = PTX_LIST};
    while (!accept(p, closer)) {
        if (list.index)
            expect(p, ",");
        ptx_operand item = vgpu_ptx_parse_value(p);
        *ARENA_PUSH(p->arena, list.items, list.index) = item;
    }
    return list;
}

// address := value ] | value (, value | , { values })+ ]
// The second form is a place in a texture or a surface, and becomes one list.
static ptx_operand parse_address(ptx_parser *p) {
    ptx_operand address = vgpu_ptx_parse_value(p);
    address.bracketed = true;
    if (accept(p, "]"))
        return address;
    ptx_operand place = {.kind = PTX_LIST, .bracketed = true};
    *ARENA_PUSH(p->arena, place.items, place.index) = address;
    do {
        expect(p, ",");
        const ptx_operand part = accept(p, "{") ? parse_list(p, "}") : vgpu_ptx_parse_value(p);
        uint32_t count;
        const ptx_operand *items = vgpu_ptx_items(&part, &count);
        for (uint32_t i = 0; i < count; i++) {
            ptx_operand *added = ARENA_PUSH(p->arena, place.items, place.index);
            *added = items[i];
            added->bracketed = true;
        }
    } while (!accept(p, "]"));
    return place;
}

// operand := [ address | ( values ) | ({ values } | value) (| value)?
ptx_operand vgpu_ptx_parse_operand(ptx_parser *p) {
    if (accept(p, "["))
        return parse_address(p);
    if (accept(p, "("))
        return parse_list(p, ")");
    ptx_operand pair[2] = {accept(p, "{") ? parse_list(p, "}") : vgpu_ptx_parse_value(p)};
    if (!accept(p, "|"))
        return pair[0];
    pair[1] = vgpu_ptx_parse_value(p);
    return (ptx_operand){
        .kind = PTX_LIST, .index = 2, .items = vgpu_arena_copy(p->arena, pair, 2, sizeof *pair)};
}
