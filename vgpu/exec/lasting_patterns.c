#include "exec/lasting_patterns.h"

#include <search.h>
#include <stdlib.h>

#include "base/numbers.h"

enum { MOST_BYTES = 8 << 20 };

static int compare(const void *left, const void *right) {
    const vgpu_pattern *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return memcmp(a->offsets, b->offsets, sizeof a->offsets);
}

// The copy ends with its last piece.
static const vgpu_pattern *add(vgpu_lasting_patterns *all, const vgpu_pattern *pattern) {
    if (!all->allowance || all->bytes > MOST_BYTES)
        return NULL;
    if (!pattern->piece_count)
        WIDE(vgpu_cut_pattern)(pattern);
    const size_t size = offsetof(vgpu_pattern, pieces) + pattern->piece_count * sizeof(vgpu_piece);
    const size_t alignment = alignof(vgpu_pattern);
    vgpu_pattern *copy = vgpu_needed(aligned_alloc(alignment, vgpu_round_up(size, alignment)));
    vgpu_needed(tsearch(memcpy(copy, pattern, size), &all->tree, compare));
    all->allowance--;
    all->bytes += size;
    return copy;
}

const vgpu_pattern *vgpu_make_lasting_pattern(const vgpu_warp *warp, const vgpu_pattern *pattern) {
    vgpu_lasting_patterns *all = gpu_of(warp)->lasting_patterns;
    pthread_mutex_lock(&all->lock);
    const vgpu_pattern **found = tfind(pattern, &all->tree, compare);
    const vgpu_pattern *lasting = found ? *found : add(all, pattern);
    pthread_mutex_unlock(&all->lock);
    if (!lasting)
        vgpu_spoil_batch(warp);
    return ((vgpu_pattern *)pattern)->lasting = lasting;
}

void vgpu_free_lasting_patterns(vgpu_lasting_patterns *all) {
    tdestroy(all->tree, free);
    pthread_mutex_destroy(&all->lock);
}
