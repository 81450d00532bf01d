// The video instructions: integer arithmetic on chosen bytes, half words or words of registers.
#ifndef VGPU_EXEC_OPS_VIDEO_H
#define VGPU_EXEC_OPS_VIDEO_H

#include "exec/warp.h"

typedef enum {
    VIDEO_ADD,
    VIDEO_SUBTRACT,
    VIDEO_AVERAGE,
    VIDEO_DISTANCE,
    VIDEO_MIN,
    VIDEO_MAX,
    VIDEO_SHIFT_LEFT,
    VIDEO_SHIFT_RIGHT,
    VIDEO_MULTIPLY_ADD,
    VIDEO_COMPARE,
} vgpu_video_operation;

typedef enum {
    RELATION_EQ,
    RELATION_NE,
    RELATION_LT,
    RELATION_LE,
    RELATION_GT,
    RELATION_GE
} vgpu_video_relation;

// What is done with operand c: the result replaces part of it, or is combined with it.
typedef enum { THEN_MERGE, THEN_ADD, THEN_MIN, THEN_MAX } vgpu_video_sequel;

// A source's field lies in the 64 bits of b and a, with a below.
typedef struct {
    uint8_t position, bits;
    bool is_signed;
} vgpu_video_field;

typedef struct {
    vgpu_video_field d, a, b;
} vgpu_video_part;

typedef struct {
    vgpu_video_operation operation;
    vgpu_video_relation relation;
    vgpu_video_sequel sequel;
    vgpu_video_part parts[4];
    uint32_t part_count;
    bool saturate;
    bool wraps; // a shift's count
    // Of a multiply-add.
    bool negates_product, negates_c, adds_one;
    uint8_t shift;
} vgpu_video;

vgpu_handler vgpu_run_video; // the vgpu_video in `detail`

#endif
