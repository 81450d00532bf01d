// What the parser's files share. Each parse_ function is named after the grammar rule above it,
// starts on the rule's first token and leaves the one after it. Errors unwind by longjmp, which
// leaks nothing because all memory is the module's arena's.
#ifndef VGPU_PTX_PARSER_H
#define VGPU_PTX_PARSER_H

#include <setjmp.h>
#include <string.h>

#include "ptx/lexer.h"
#include "ptx/module.h"

enum { SYMBOL_BUCKETS = 4096, LOCATION_SLOTS = 4096 };

typedef struct ptx_symbol {
    const char *text;
    size_t length;
    ptx_operand meaning;
    uint32_t range; // the 15 of %r<15>, or 0
    uint32_t serial;
    struct ptx_symbol *same_bucket, *older;
} ptx_symbol;

// Who else can see a name, in rising order of which definition stands.
typedef enum { LINKAGE_NONE, LINKAGE_EXTERN, LINKAGE_WEAK, LINKAGE_VISIBLE } ptx_linkage;

typedef struct {
    ptx_module *module;
    vgpu_arena *arena;
    ptx_token token;
    const char *end;
    jmp_buf *on_error;
    const char *error;

    ptx_symbol *buckets[SYMBOL_BUCKETS];
    ptx_symbol *newest;

    ptx_linkage linkage; // of the top-level declaration being read
    void *linked_names;  // a tsearch tree of what the units share
    uint32_t file_base;  // added to this unit's file numbers
    uint32_t target;     // this unit's architecture

    ptx_function *function; // being read, or NULL
    const ptx_location *location;
    struct {
        uint64_t key;
        const ptx_location *location;
    } seen_locations[LOCATION_SLOTS];
} ptx_parser;

_Noreturn void vgpu_ptx_fail(ptx_parser *p, const char *wanted);

// A 128-bit register becomes two of 64 bits, with consecutive numbers.
static inline uint32_t registers_in(uint32_t bits) {
    return bits == 128 ? 2 : 1;
}

static inline ptx_token take(ptx_parser *p) {
    ptx_token taken = p->token;
    p->token = vgpu_ptx_next_token(taken, p->end);
    return taken;
}

static inline bool at(const ptx_parser *p, const char *text) {
    return p->token.length == strlen(text) && !memcmp(p->token.text, text, p->token.length);
}

static inline bool accept(ptx_parser *p, const char *text) {
    if (!at(p, text))
        return false;
    take(p);
    return true;
}

static inline void expect(ptx_parser *p, const char *text) {
    if (!accept(p, text))
        vgpu_ptx_fail(p, text);
}

static inline ptx_token expect_name(ptx_parser *p) {
    if (p->token.kind != TOKEN_WORD)
        vgpu_ptx_fail(p, "a name");
    return take(p);
}

static inline void skip_past(ptx_parser *p, const char *text) {
    while (p->token.kind != TOKEN_END && !at(p, text))
        take(p);
    expect(p, text);
}

static inline char *token_text(ptx_parser *p, ptx_token token) {
    return vgpu_arena_text(p->arena, token.text, token.length);
}

// symbols.c
void vgpu_ptx_declare(ptx_parser *p, ptx_token name, ptx_operand meaning, uint32_t range);
bool vgpu_ptx_look_up(const ptx_parser *p, const char *text, size_t length, ptx_operand *meaning);
void vgpu_ptx_leave_scope(ptx_parser *p, const ptx_symbol *newest_outside);

// link.c
void vgpu_ptx_begin_unit(ptx_parser *p);
void vgpu_ptx_end_linking(ptx_parser *p);
bool vgpu_ptx_accept_linkage(ptx_parser *p);
uint32_t vgpu_ptx_parse_file_number(ptx_parser *p);
// What an earlier declaration, in any unit, means by the name that is being declared.
bool vgpu_ptx_find_linked(ptx_parser *p, ptx_token name, ptx_operand_kind kind,
                          ptx_operand *meaning);
// Shares the name with later units. True if this definition replaces all earlier ones.
bool vgpu_ptx_link(ptx_parser *p, const char *name, ptx_operand meaning, bool defines);

// operands.c
uint64_t vgpu_ptx_parse_count(ptx_parser *p, uint64_t most);
ptx_operand vgpu_ptx_parse_value(ptx_parser *p);
ptx_operand vgpu_ptx_parse_operand(ptx_parser *p);

// variables.c
bool vgpu_ptx_at_variable(const ptx_parser *p);
void vgpu_ptx_parse_variables(ptx_parser *p);
void vgpu_ptx_parse_parameter(ptx_parser *p);
void vgpu_ptx_parse_registers(ptx_parser *p);

// body.c
void vgpu_ptx_parse_body(ptx_parser *p);
void vgpu_ptx_skip_braces(ptx_parser *p);

#endif
