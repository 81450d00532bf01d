// The addresses that cuMemAddressReserve hands out. The client chooses among them, and tells the
// device where an allocation is mapped.
#ifndef VGPU_PROTOCOL_MAPPINGS_H
#define VGPU_PROTOCOL_MAPPINGS_H

#define VGPU_MAPPED_WINDOW 0xFFFFF80000000000ULL
#define VGPU_MAPPED_WINDOW_BYTES (1ULL << 42)
#define VGPU_MAPPED_PAGE (2ULL << 20)

#endif
