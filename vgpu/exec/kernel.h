// A kernel and all the functions that it can call, decoded once into one array of instructions.
// Every operand is a byte offset into the warp: constants and special registers are registers too.
// Nothing here changes once it is decoded.
#ifndef VGPU_EXEC_KERNEL_H
#define VGPU_EXEC_KERNEL_H

#include "exec/launch.h"
#include "ptx/module.h"

struct vgpu_warp;
struct vgpu_instruction;

typedef void vgpu_handler(struct vgpu_warp *warp, const struct vgpu_instruction *instruction,
                          uint32_t mask);

typedef enum {
    CONTROL_NONE,
    CONTROL_BRANCH, // to `target`
    CONTROL_SWITCH, // to targets[operand 0], of `immediate` many
    CONTROL_CALL,   // `call`, through operand 0 when that names no function
    CONTROL_RETURN,
    CONTROL_EXIT,
    CONTROL_BARRIER,    // `immediate` is a vgpu_barrier_kind
    CONTROL_COLLECTIVE, // `run`, once all the lanes named by operand MEMBERS have arrived
    CONTROL_WAIT,       // until a phase of an mbarrier, or of the cluster's barrier, is complete
} vgpu_control;

typedef enum {
    BARRIER_SYNC,
    BARRIER_ARRIVE,
    BARRIER_COUNT,
    BARRIER_AND,
    BARRIER_OR,
} vgpu_barrier_kind;

enum { BARRIER_RESULT, BARRIER_ID, BARRIER_THREADS, BARRIER_PREDICATE };
// A collective's lanes are in operand MEMBERS. An access has its site's number there instead.
enum { OPERANDS = 6, ADDRESS = 4, MEMBERS = 5, SITE_NUMBER = 5 };

typedef enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_SYSTEM, SCOPE_CLUSTER } vgpu_scope;

// The qualifiers of a strong access or a fence.
typedef struct {
    uint8_t scope;
    bool acquires, releases;
    bool is_stated; // it says .relaxed or more, as cuda::atomic does and atomicAdd does not
} vgpu_ordering;

typedef struct vgpu_instruction {
    vgpu_handler *run;
    uint32_t operands[OPERANDS]; // results first
    uint32_t guard;
    int8_t guard_flip; // -1 for @!p
    uint8_t control;
    uint16_t flops : 14;
    uint16_t only_computes : 1;   // from registers into registers
    uint16_t accesses_memory : 1; // through `site`
    uint8_t step;                 // a vgpu_step. Whoever replaces `run` must make it 0
    uint64_t immediate;
    union {
        uint32_t target;
        uint32_t *targets;
        struct vgpu_site *site;
        const struct vgpu_call *call;
        vgpu_ordering fence;
        bool is_aligned; // of a barrier: all threads must wait at this very instruction
        const void *detail;
        vgpu_handler *inner;
    };
} vgpu_instruction;

typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } vgpu_access_kind;

// PTX calls the last two strong. Loads and stores that go past the first cache count as volatile,
// since that is how older code reads and sets flags.
typedef enum { STRENGTH_WEAK, STRENGTH_VOLATILE, STRENGTH_ATOMIC } vgpu_strength;

typedef enum {
    ATOMIC_ACCUMULATE, // add, inc, dec and xor
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_AND_SWAP,
} vgpu_atomic_operation;

typedef uint64_t vgpu_update(uint64_t old, uint64_t b, uint64_t c);

// Operand ADDRESS may be a 32-bit index, which counts from an address that all lanes share.
typedef struct {
    uint32_t base; // the slot of that address, or 0 if the operand is no index
    uint8_t shift;
    bool is_signed;
} vgpu_indexing;

// A load, store or atomic. Operands 0 to 3 hold its data, ADDRESS plus `immediate` its address.
typedef struct vgpu_site {
    uint8_t kind, strength;
    vgpu_ordering ordering;
    uint8_t size, elements; // size is of all the elements
    uint8_t part_size;      // if not 0, each element is several values of a matrix, of this size
    bool is_signed;
    char type;              // a ptx_type's kind
    bool short_address;     // 32 bits, in shared memory
    uint8_t operation;      // of an atomic
    bool result_unused;     // likewise
    bool moves_texels;      // for a texture or a surface
    bool is_hoisted;        // only some of the threads that load it want the value
    bool is_echo;           // repeats a hoisted load for those that do; a card has no such request
    bool is_async, is_bulk; // it is a step of such a copy (async/copies.h)
    vgpu_indexing indexing;
    // An earlier access of the same straight run of code, which is sure to have the same pattern.
    // This is its site's number, if `has_leader`.
    uint32_t leader;
    bool has_leader;
    // Such a load's neighbours are the next loads of those that share its pattern, if they read
    // within 16 bytes of it and nothing has been stored since the leader.
    bool has_neighbours, is_neighbour;
    // An earlier load probably gave its index. This is the number of that one's leader, or
    // its own if it has none; and that site `gives_indices`.
    uint32_t index_source;
    bool has_index_source, gives_indices;
    bool is_uniform;                     // all lanes are sure to have one address
    const struct vgpu_gather_loop *loop; // the one whose first load it is, or NULL
    vgpu_update *update_global, *update_shared;
} vgpu_site;

typedef struct {
    uint32_t offset;
    uint32_t bits; // 1, 32 or 64
} vgpu_slot;

typedef struct {
    uint32_t offset, size;
} vgpu_extent;

typedef struct vgpu_routine {
    const ptx_function *function; // NULL when this kernel cannot reach it
    uint32_t entry;
    uint32_t frame_bytes;
    uint32_t local_bytes;   // the part of the frame that a card also keeps on its stack
    vgpu_extent *variables; // in the frame, by their index
    vgpu_slot *slots;       // its registers, which a recursive call must save
    uint32_t slot_count;
    uint32_t *register_offsets; // by PTX register; 0 for one that shares its slot with others
} vgpu_routine;

typedef struct vgpu_call {
    const vgpu_routine *callee;
    const char *runtime_function; // of the device runtime: what follows "cuda" in its name
    vgpu_extent result;           // in the caller's frame
    vgpu_extent *arguments;
    uint32_t argument_count;
} vgpu_call;

typedef enum {
    PRESET_CONSTANT,  // `value`
    PRESET_PARAMETER, // `size` bytes at offset `value` of the kernel's parameters
    PRESET_PARAMETERS_ADDRESS,
    PRESET_SHARED_ADDRESS, // `value` in the block's own part of distributed shared memory
    PRESET_SPECIAL,        // the special register numbered `value`
} vgpu_preset_kind;

// A register that is filled before the kernel's first instruction.
typedef struct {
    vgpu_preset_kind kind;
    uint8_t size;
    bool is_signed;
    uint64_t value;
    vgpu_slot slot;
} vgpu_preset;

typedef struct {
    vgpu_preset *items;
    uint32_t count;
} vgpu_presets;

typedef struct {
    const char *name;
    uint32_t size;
    bool dynamic;
    bool is_reserved; // for the toolkit's own code, which copes with its junk
} vgpu_shared_array;

// The PTX instruction that a decoded one comes from. `routine` is NULL for one that it does not.
typedef struct {
    const vgpu_routine *routine;
    uint32_t number;
    bool is_echo; // it serves the echo of that load, somewhere else
} vgpu_ptx_source;

// What a kernel's instructions need, beyond what all kernels do.
enum {
    FEATURE_COPIES = 1,     // asynchronous ones
    FEATURE_BULK_READS = 2, // of shared memory
    FEATURE_MBARRIERS = 4,
    FEATURE_CLUSTERS = 8,     // the blocks of a cluster must run together
    FEATURE_DISTRIBUTED = 16, // and they reach each other's shared memory
    FEATURE_LAUNCHES = 32,    // it calls the device runtime
    ASYNC_FEATURES = FEATURE_COPIES | FEATURE_MBARRIERS | FEATURE_CLUSTERS,
};

struct vgpu_kernel {
    vgpu_kernel_facts facts;
    uint32_t features;
    vgpu_module *module;
    vgpu_instruction *code;
    vgpu_place *places; // of each instruction; unknown inside the toolkit's headers
    vgpu_ptx_source *sources;
    uint32_t length;
    uint32_t warp_bytes;
    vgpu_routine *routines; // by function index
    const vgpu_routine *main;
    vgpu_presets launch_presets, block_presets; // by how often they change
    vgpu_slot *unset_slots; // of the registers that a thread may read before it has set them
    vgpu_shared_array *shared_arrays;
    vgpu_extent *local_arrays; // in the kernel's own frame
    uint32_t shared_array_count, local_array_count;
    uint32_t site_count, unset_slot_count;
    uint32_t parameter_bytes;
};

struct vgpu_module {
    uint32_t ordinal; // of the GPU that it was loaded on
    vgpu_gpu *gpu;
    vgpu_module *next;
    ptx_module *ptx;
    vgpu_region **variables;      // by index; NULL for shared arrays
    vgpu_kernel **kernels;        // by function index; NULL until needed
    vgpu_launch **spare_launches; // likewise
};

vgpu_kernel *vgpu_decode_kernel(vgpu_module *module, const ptx_function *function);

// By the index of its function, which its address holds. NULL if that is no kernel.
vgpu_kernel *vgpu_kernel_numbered(vgpu_module *module, uint64_t index);

// The bits of a number, or the address of a function or of a global or constant variable.
uint64_t vgpu_constant_value(const vgpu_module *module, const ptx_operand *operand, ptx_type type);

void vgpu_set_unsupported_feature(vgpu_gpu *gpu, const char *what, const char *name);
void vgpu_free_modules(vgpu_gpu *gpu);

#endif
