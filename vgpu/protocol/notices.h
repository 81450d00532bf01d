// What a device sends to its client: a notice, then `payload_size` bytes. It speaks only in answer
// to a command, so all that the program sees comes at the same point on every run.
#ifndef VGPU_PROTOCOL_NOTICES_H
#define VGPU_PROTOCOL_NOTICES_H

#include "protocol/commands.h"

typedef enum {
    NOTICE_REPLY,    // [reply] ends the answer to a command
    NOTICE_PRINT,    // [to_stderr; the text] from a kernel
    NOTICE_PROTECT,  // [protect] asks for an mprotect
    NOTICE_FUNCTION, // [function] should run now, and COMMAND_HOST_FUNCTION_DONE follow it
    NOTICE_FINDING,  // [remark] is new
    NOTICE_TOTAL,    // [remark] has this count in the end. Each finding gets one at COMMAND_CLOSE
    NOTICE_STOPPED,  // [remark] says why the program cannot go on
} vgpu_notice_kind;

// What unfinished work needs from a host that makes no calls.
typedef enum {
    ATTENTION_NONE,
    ATTENTION_SOON,   // a host function is queued, or a kernel is polling
    ATTENTION_RARELY, // a kernel is stuck until its memory changes, which a guard should notice
} vgpu_attention;

typedef struct {
    uint32_t status;    // a cudaError_t
    uint32_t fault;     // a kernel's, once a wait has seen it; every later call repeats it
    uint32_t attention; // a vgpu_attention
    uint8_t stuck;      // with VGPU_PENDING: nothing on the device can end the wait
    uint8_t guarding;   // some pages may be protected
    uint8_t may_post;   // a launch like one that was accepted needs no reply before the next call
    // A graph has got to a copy of pageable memory. A host that waits sends COMMAND_DUE_COPY.
    uint8_t copy_is_due;
    uint64_t values[4];
} vgpu_reply;

typedef enum { STOPPED_UNSUPPORTED, STOPPED_DEADLOCK, STOPPED_INTERRUPTED } vgpu_stop_reason;

// A remark's payload is these strings, each ending with a NUL, and empty if it has none.
enum { REMARK_LABEL, REMARK_MESSAGE, REMARK_CAUSE, REMARK_FILE, REMARK_OTHER_FILE, REMARK_STRINGS };

typedef struct {
    uint32_t kind, payload_size;
    union {
        vgpu_reply reply;
        uint32_t to_stderr;
        struct {
            vgpu_range pages;
            uint32_t protection;
        } protect;
        struct {
            vgpu_host_function call;
            uint64_t stream;
            uint32_t status;
        } function;
        struct {
            uint32_t severity, reason;
            int32_t line, other_line;
            uint64_t count;
        } remark;
    };
} vgpu_notice;

typedef struct {
    uint32_t size[3];      // that every launch has, or zeros
    uint32_t may_be_large; // more than every card allows
    int32_t policy;        // a hint
} vgpu_cluster_settings;

typedef struct {
    uint32_t shared_bytes, constant_bytes, local_bytes;
    int32_t max_threads, registers, max_dynamic_shared_bytes, preferred_carveout;
    int32_t ptx_target;
    uint32_t needs_cluster;
    vgpu_cluster_settings clusters;
} vgpu_kernel_attributes;

#endif
