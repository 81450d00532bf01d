// Finds the mbarrier waits that a thread can leave only by passing them.
#ifndef VGPU_PTX_WAITS_H
#define VGPU_PTX_WAITS_H

#include "ptx/flow.h"

// Whether a thread for which this test_wait or try_wait fails does nothing but try it again. The
// thread may then as well be put to sleep, and if nothing can wake it, that is a deadlock.
bool vgpu_ptx_waits_until_passed(const ptx_flow *flow, uint32_t wait);

#endif
