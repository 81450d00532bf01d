// Copies one piece of an array that is far larger than the caches. memcpy sees only the piece, and
// would fetch each line of the destination before replacing it, which halves its speed.
#ifndef VGPU_BASE_BULK_COPY_H
#define VGPU_BASE_BULK_COPY_H

#include <stddef.h>

// `whole` is the size of the array; for a small one, this is memcpy.
void vgpu_bulk_copy(void *to, const void *from, size_t size, size_t whole);

#endif
