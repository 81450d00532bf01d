// A PTX module with every name resolved. What the instructions mean is exec's business.
#ifndef VGPU_PTX_MODULE_H
#define VGPU_PTX_MODULE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    // 'b', 'u', 's', 'f', 'p' (predicate), 'B' (bfloat) or 'E' (e4m3); 0 for no type. An 'f' of 8
    // bits is e5m2.
    char kind;
    uint8_t bits; // of both halves, when packed
    bool packed;  // such as f16x2
} ptx_type;

typedef enum { PTX_GLOBAL, PTX_CONSTANT, PTX_SHARED, PTX_LOCAL, PTX_PARAMETER } ptx_space;

typedef enum {
    PTX_REGISTER,
    PTX_SPECIAL, // such as %tid.x
    PTX_INTEGER,
    PTX_SINGLE, // 0f3F800000
    PTX_DOUBLE, // 0d3FF0000000000000 or 1.0
    PTX_VARIABLE,
    PTX_FUNCTION,
    PTX_LABEL,
    PTX_LIST, // {a, b}, (a, b) or a|b; also the two halves of a 128-bit register
    PTX_SINK, // _
} ptx_operand_kind;

typedef struct ptx_operand {
    ptx_operand_kind kind;
    bool bracketed; // [address]
    bool negated;   // !predicate, or -register in a vmad
    uint8_t bits;   // of a register; 1 for a predicate
    uint32_t index; // a register's number, a label's instruction, or a list's length
    uint64_t value; // a number's bits, or the offset added to a register or variable
    union {
        const char *name;
        const char *selector; // of a register's parts, such as the "b0" of %r1.b0; or NULL
        struct ptx_variable *variable;
        struct ptx_function *function;
        struct ptx_operand *items;
    };
} ptx_operand;

typedef struct {
    ptx_operand value;
    uint8_t shift; // packed structures hold an address one byte at a time
} ptx_initializer;

typedef struct ptx_variable {
    const char *name;
    ptx_space space;
    ptx_type type;
    uint32_t index; // among the module's variables, or its function's
    uint32_t alignment;
    uint64_t size; // 0 for dynamic shared memory
    bool in_function;
    bool managed;
    ptx_initializer *initializers; // one for each leading element
    uint32_t initializer_count;
} ptx_variable;

typedef struct ptx_location {
    uint32_t file, line;
    const struct ptx_location *inlined_at;
} ptx_location;

typedef struct {
    const char *mnemonic; // whole: "ld.global.f32"
    ptx_operand *guard;   // or NULL
    ptx_operand *operands;
    uint32_t operand_count;
    const ptx_location *location; // or NULL
} ptx_instruction;

typedef struct ptx_function {
    const char *name;
    uint32_t index;
    bool is_kernel;
    bool defined;
    bool address_taken;
    const char *error; // why its body could not be read; the other functions still can run
    uint32_t target;   // its unit's architecture, such as 75
    uint32_t max_threads, block[3], cluster[3], max_cluster_blocks; // 0 unless it states them
    bool needs_cluster, grid_counts_clusters;
    uint32_t register_count;
    ptx_variable **variables; // results, then parameters, then the body's own
    uint32_t result_count, parameter_count, variable_count;
    uint64_t variable_bytes; // with room to align each
    ptx_instruction *instructions;
    uint32_t instruction_count;
} ptx_function;

typedef struct {
    uint32_t number;
    const char *path;
} ptx_file;

typedef struct {
    vgpu_arena arena;
    const char *error; // "line 12: ...", or NULL
    ptx_variable **variables;
    ptx_function **functions;
    ptx_file *files;
    uint32_t variable_count, function_count, file_count;
} ptx_module;

// Always returns a module; look at its `error`. The text may be several units, one after another,
// which are then linked by name.
ptx_module *vgpu_ptx_parse(const char *text, size_t length);
void vgpu_ptx_free(ptx_module *module);

// The type that a word such as "f32" names.
ptx_type vgpu_ptx_type(const char *word, size_t length);

// The place of a word among `words`, which spaces separate, or -1.
int vgpu_ptx_position(const char *word, size_t length, const char *words);

// Whether its opcode, or any of its modifiers, is among these words.
bool vgpu_ptx_is(const ptx_instruction *instruction, const char *opcodes);
bool vgpu_ptx_has(const ptx_instruction *instruction, const char *modifiers);

// An operand that is left out is a sink.
const ptx_operand *vgpu_ptx_operand(const ptx_instruction *instruction, uint32_t number);

// A lone operand is a list of one.
const ptx_operand *vgpu_ptx_items(const ptx_operand *operand, uint32_t *count);

// Whether its first operand is set, not read.
bool vgpu_ptx_has_result(const ptx_instruction *instruction);

// The operand in brackets, or NULL.
const ptx_operand *vgpu_ptx_address(const ptx_instruction *instruction);

#endif
