// Which levels of a mipmap a fetch reads.
#ifndef VGPU_EXEC_TEXTURES_LEVELS_H
#define VGPU_EXEC_TEXTURES_LEVELS_H

#include "exec/textures/footprint.h"

// In units of 1 / WHOLE_WEIGHT, within the mipmap. It is a whole level unless levels are filtered.
uint32_t vgpu_level_of_detail(const vgpu_texture *texture, const vgpu_sample *sample);

#endif
