// cudaHostRegister. The device can reach only the shared file, so the program's pages are replaced
// by pages of that file, with the same contents.
#ifndef VGPU_CLIENT_REGISTERED_H
#define VGPU_CLIENT_REGISTERED_H

#include "client/core/call.h"
#include "protocol/box.h"

// Fails for bytes that are not the program's own private memory.
cudaError_t vgpu_check_registrable(vgpu_range bytes);

// Each follows the device's consent.
void vgpu_share_registered(vgpu_range bytes);
void vgpu_unshare_registered(uint64_t address);
void vgpu_unshare_all_registered(void); // that was registered on the current device

// A child of fork must not write to its parent's heap or stack, so the pages are private meanwhile.
void vgpu_set_registered_shared(bool shared);

// Needs no lock, and may err towards true.
bool vgpu_may_be_registered(uint64_t address);

#endif
