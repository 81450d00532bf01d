// What a client sends to its device, over a stream socket: a command, then `payload_size` bytes.
// The device answers each with any number of notices and one reply (protocol/notices.h).
//
// Every field is a plain integer, since the device must cope with any bits. Pointers and handles
// are the numbers that the program sees.
#ifndef VGPU_PROTOCOL_COMMANDS_H
#define VGPU_PROTOCOL_COMMANDS_H

#include <stdint.h>

#include "protocol/box.h"
#include "protocol/fft.h"
#include "protocol/gpus.h"
#include "protocol/random.h"
#include "protocol/stream_hints.h"
#include "protocol/texture.h"

// Besides the socket, the two share a part of one sparse file. The part begins with a
// vgpu_shared_area. Pinned and managed memory lie in it at their addresses in the program.
#define VGPU_PART_BYTES (1ULL << 48)
enum { VGPU_FILE_PARTS = 256 };

typedef struct {
    int descriptor;
    uint8_t part;
} vgpu_shared_file;

#define VGPU_LARGEST_WINDOW (1ULL << 38)

// Pageable memory is copied through these buffers in turn, so that both sides work at once.
enum { VGPU_STAGING_BUFFERS = 4, VGPU_STAGING_BYTES = 256 * 1024 };

typedef struct {
    uint8_t staging[VGPU_STAGING_BUFFERS][VGPU_STAGING_BYTES];
    _Atomic uint32_t interrupt; // set by the client when a signal is ending the program
} vgpu_shared_area;

enum {
    VGPU_PROTOCOL_VERSION = 1,
    VGPU_LARGEST_PAYLOAD = 256 << 20,
    VGPU_LONGEST_TEXT = 1024,
    // While a reply says that it may, the client can send this many launches ahead of their
    // replies.
    VGPU_MOST_POSTED = 32,
};

// In brackets: the member of the union, and the payload. After the colon: the reply's `values`.
typedef enum {
    // The client itself.
    COMMAND_HELLO,   // [hello; names as in base/sources.h]: the GPUs. Payload: the profile
    COMMAND_TEXT,    // [the text]: its number, from 1. Names, files and causes are sent once
    COMMAND_FINDING, // [finding; the message]
    COMMAND_ENDING,  // [ending; the message]: whether a finding explains the crash
    COMMAND_CLOSE,   // [number: whether the program exits with 0]. The device stops

    // The device as a whole.
    COMMAND_GET_LIMIT, // [setting]: the value
    COMMAND_SET_LIMIT, // [setting]
    COMMAND_RESET,
    COMMAND_PEER_ACCESS, // [peer]

    // Memory.
    COMMAND_ALLOCATE,        // [memory]: the address
    COMMAND_FREE,            // [memory]: the size
    COMMAND_DESCRIBE,        // [memory]: the cudaMemoryType, the allocation's flags, its GPU
    COMMAND_FIND_ALLOCATION, // [number: an address in it]: its address and size, or zeros
    COMMAND_MAP,             // [mapping]
    COMMAND_POOL,            // [pool]: what the action gets
    COMMAND_MEMORY_INFO,     // : the bytes that are free, and all
    COMMAND_COPY,            // [copy]: a vgpu_copy_role
    COMMAND_FILL,            // [copy]
    COMMAND_STAGED_BYTES,    // [staged]. Moves the next bytes of the latest copy
    COMMAND_HOST_ACCESS,     // [access]: a vgpu_access_verdict
    COMMAND_HOST_ACCESSED,   // [access]. Guards the pages again, and lets kernels go on

    // Textures and surfaces.
    COMMAND_CREATE_TEXTURE,  // [texture]: the handle
    COMMAND_DESTROY_TEXTURE, // [number]

    // Code.
    COMMAND_LOAD_MODULE,       // [number: its copy on another GPU, or 0; the PTX]: its number
    COMMAND_FIND_VARIABLE,     // [lookup; the name]: the address, or 0
    COMMAND_LOCATE_VARIABLE,   // [variable]: the size. Fails unless the bytes fit
    COMMAND_FIND_KERNEL,       // [lookup; the name]: its number, or 0. Payload: parameter sizes
    COMMAND_GET_ATTRIBUTES,    // [kernel]. The reply's payload is a vgpu_kernel_attributes
    COMMAND_PARAMETER_OFFSETS, // [kernel]. The reply's payload has a uint32_t for each
    COMMAND_SET_ATTRIBUTE,     // [kernel]
    COMMAND_OCCUPANCY,         // [kernel]: blocks on one multiprocessor
    COMMAND_SHARED_AVAILABLE,  // [kernel]: dynamic shared bytes with which `blocks` fit
    COMMAND_CLUSTER_OCCUPANCY, // [launch]: clusters on the device; the most blocks in one
    COMMAND_LAUNCH,            // [launch; the parameters, with no padding]

    // Streams and events.
    COMMAND_CREATE_HANDLE,    // [handle]: the handle
    COMMAND_DESTROY_HANDLE,   // [handle]
    COMMAND_DESCRIBE_HANDLE,  // [handle]: a stream's flags, priority, number, GPU; its hints;
                              // or whether an event has been recorded, and its GPU
    COMMAND_SET_STREAM_HINTS, // [stream_hints]
    COMMAND_RECORD_EVENT,     // [events]
    COMMAND_FOLLOW_EVENT,     // [events]. cudaStreamWaitEvent
    COMMAND_ELAPSED_TIME,     // [events]: nanoseconds
    COMMAND_WAIT,             // [wait]
    COMMAND_HOST_FUNCTION,    // [function]
    COMMAND_HOST_FUNCTION_DONE,
    COMMAND_HOST_IDLE, // the host waits by its own means, so all work should go on

    // Graphs. Steps are as in protocol/graphs.h. The client gives each executable graph a number.
    COMMAND_LAUNCH_GRAPH,     // [number; the steps]
    COMMAND_RETIRE_GRAPH,     // [number; steps to run after its launches, in no stream]
    COMMAND_CHECK_NODE,       // [one step], and queues nothing: a copy's two cudaMemoryTypes
    COMMAND_CREATE_CONDITION, // : a cudaGraphConditionalHandle
    COMMAND_CONDITIONAL,      // [conditional; the bodies]. Only as a step
    COMMAND_RESERVE,          // [memory]: an address, which COMMAND_ALLOCATE takes as a step
    COMMAND_DUE_COPY,         // : a vgpu_copy_role. The reply's payload is its vgpu_copy_arguments

    COMMAND_BLAS,   // [blas]: a vgpu_blas_status; the bits and the size of a result for the host
    COMMAND_FFT,    // [fft]
    COMMAND_RANDOM, // [random]: a vgpu_random_status

    COMMAND_KINDS
} vgpu_command_kind;

// A place on the host. `file` is the number of a text, or 0 when it is unknown.
typedef struct {
    uint32_t file;
    int32_t line;
} vgpu_host_line;

typedef enum {
    ENDING_UNSUPPORTED, // the message completes "The virtual GPU cannot run ..."
    ENDING_CRASH,
    ENDING_INTERRUPTED,
    ENDING_DEADLOCK, // the reply said `stuck`, and no other part of the host could change that
} vgpu_ending_kind;

typedef enum {
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED,
    MEMORY_ARRAY,    // a CUDA array
    MEMORY_PHYSICAL, // from cuMemCreate, to be mapped
    MEMORY_KINDS
} vgpu_memory_kind;

// What a caller of COMMAND_DESCRIBE insists on.
typedef enum { EXPECT_ANYTHING, EXPECT_PINNED, EXPECT_MANAGED, EXPECT_EITHER } vgpu_expectation;

// The client's part in a copy that has a pageable end.
typedef enum { ROLE_NONE, ROLE_SEND, ROLE_RECEIVE, ROLE_COPY_ON_HOST } vgpu_copy_role;

typedef enum {
    VERDICT_NOT_GUARDED, // a fault here is a crash
    VERDICT_OPENED,      // its pages have been opened; after a system call, COMMAND_HOST_ACCESSED
    // The client opens the page for one instruction. The reply also says for how many bytes from
    // there it may do so again without asking, and what protection the page gets back.
    VERDICT_STEP,
} vgpu_access_verdict;

typedef enum {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_BLAS,
    HANDLE_GENERATOR,
    HANDLE_KINDS
} vgpu_handle_kind;

typedef enum {
    POOL_GET_DEFAULT,
    POOL_GET_CURRENT,
    POOL_GET_OF_GRAPHS,
    POOL_CREATE, // `value` is its largest size, or 0
    POOL_DESTROY,
    POOL_MAKE_CURRENT,
    POOL_GET_ATTRIBUTE,
    POOL_SET_ATTRIBUTE,
    POOL_GET_ACCESS,
    POOL_SET_ACCESS,
    POOL_TRIM, // `value` is the bytes to keep
    POOL_ACTIONS
} vgpu_pool_action;

typedef struct {
    uint32_t action, ordinal;
    uint32_t attribute; // a cudaMemPoolAttr
    uint64_t handle, value;
} vgpu_pool_request;

typedef enum { WAIT_DEVICE, WAIT_STREAM, WAIT_EVENT } vgpu_wait_target;

typedef enum {
    BLAS_AXPY,
    BLAS_SCAL,
    BLAS_COPY,
    BLAS_DOT,
    BLAS_NRM2,
    BLAS_ASUM,
    BLAS_AMAX,
    BLAS_GEMV,
    BLAS_GER,
    BLAS_GEMM,
    BLAS_GEAM,
    BLAS_ROUTINES
} vgpu_blas_routine;

typedef struct {
    uint64_t address;
    int32_t step;       // a vector's increment, or a matrix's leading dimension
    uint32_t operation; // a cublasOperation_t
    int64_t stride;     // elements from one matrix of a batch to the next
} vgpu_blas_operand;

typedef struct {
    uint64_t address;
    uint8_t value[16]; // unless scalars are on the device
} vgpu_blas_scalar;

// The arguments of any routine, named as in cuBLAS's manual.
typedef struct {
    uint64_t handle;
    uint32_t routine, scalars_on_device;
    uint32_t type; // a cudaDataType: of everything, or in gemm of alpha and beta
    int32_t m, n, k;
    vgpu_blas_scalar alpha, beta;
    vgpu_blas_operand a, b, c, x, y;
    uint64_t result;
    // Only gemm has these.
    uint32_t factor_type, result_type, uses_tf32;
    uint32_t has_pointer_arrays; // in place of A, B and C
    int32_t batches;
} vgpu_blas_arguments;

typedef struct {
    uint32_t kernel, cooperative;
    uint32_t grid[3], block[3];
    uint32_t cluster[3], unused; // zeros unless the launch asks for clusters
    uint64_t shared_bytes;
} vgpu_launch_shape;

typedef struct {
    vgpu_box to, from;
    vgpu_box_size size;
    uint32_t direction; // a cudaMemcpyKind
    uint32_t asynchronous;
    int32_t byte;          // of a fill
    uint32_t element_size; // 2 or 4 for a fill with that many of `byte`'s bytes
} vgpu_copy_arguments;

typedef struct {
    uint64_t function, data;
    uint32_t takes_status; // cudaStreamAddCallback's kind
} vgpu_host_function;

typedef struct {
    uint32_t kind, payload_size;
    uint32_t call; // the number of the text that names it
    vgpu_host_line at;
    uint32_t thread;  // whose stream cudaStreamPerThread means
    uint32_t ordinal; // of that thread's current GPU
    uint64_t stream;
    uint64_t symbol; // a pointer argument that is the host's stand-in for a __device__ variable
    union {
        uint64_t number;
        struct {
            uint32_t version, toolkit_major;
            vgpu_range window; // addresses that the client keeps for pinned and managed memory
            // What the program would like, or 0. wb's own choices come first (device/options.h).
            int32_t capability;
            uint32_t gpus;
        } hello;
        struct {
            uint32_t ordinal, enables;
        } peer;
        struct {
            vgpu_stream_hints hints;
            int32_t priority;
        } stream_hints;
        struct {
            uint32_t kind, severity, cause;
            vgpu_host_line other;
        } finding;
        struct {
            uint32_t kind;
            uint64_t address; // that the host faulted on, or 0
        } ending;
        struct {
            uint32_t which;
            uint64_t value;
        } setting;
        struct {
            uint32_t kind, flags, name, in_stream, expectation;
            uint64_t address, size;
            uint64_t pool;        // to allocate from in a stream, or 0 for the current one
            uint32_t granted;     // the vgpu_gpu_set that may reach a reserved address
            uint32_t frees_first; // cudaGraphInstantiateFlagAutoFreeOnLaunch
        } memory;
        vgpu_pool_request pool;
        struct {
            uint64_t handle;
            uint32_t kind; // a vgpu_conditional_kind
        } conditional;
        struct {
            uint64_t allocation; // the address that it was allocated at
            uint64_t address;    // in the window of protocol/mappings.h, or 0 to unmap it
            uint32_t granted;    // a vgpu_gpu_set
        } mapping;
        vgpu_texture texture;
        vgpu_copy_arguments copy;
        struct {
            uint32_t buffer, size;
        } staged;
        struct {
            vgpu_range bytes;
            uint32_t writes;
            uint32_t is_range; // a system call or a string instruction, and not one fault
        } access;
        struct {
            uint32_t module, registers;
        } lookup;
        struct {
            uint64_t address, offset, size;
        } variable;
        struct {
            uint32_t number, attribute;
            int32_t value, threads, blocks;
            uint64_t shared_bytes;
        } kernel;
        vgpu_launch_shape launch;
        struct {
            uint32_t kind, flags;
            int32_t priority;
            uint64_t value;
        } handle;
        struct {
            uint64_t event, since;
        } events;
        struct {
            uint32_t target, is_query;
            uint32_t is_for_timer; // of libwb, which must leave the error state alone
            uint64_t event;
        } wait;
        vgpu_host_function function;
        vgpu_blas_arguments blas;
        vgpu_fft_arguments fft;
        vgpu_random_arguments random;
    };
} vgpu_command;

#endif
