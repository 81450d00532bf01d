#include "base/bulk_copy.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LARGER_THAN_CACHES = 16 << 20, LINE = 64 };

void vgpu_bulk_copy(void *to, const void *from, size_t size, size_t whole) {
    size_t done = 0;
#ifdef __SSE2__
    if (whole >= LARGER_THAN_CACHES && size >= 2 * (size_t)LINE) {
        done = -(uintptr_t)to % LINE;
        memcpy(to, from, done);
        for (; size - done >= LINE; done += LINE) {
            __m128i *target = (__m128i *)((char *)to + done);
            const __m128i *source = (const __m128i *)((const char *)from + done);
            for (size_t i = 0; i < LINE / sizeof *target; i++)
                _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
        }
        _mm_sfence();
    }
#else
    (void)whole;
#endif
    memcpy((char *)to + done, (const char *)from + done, size - done);
}
