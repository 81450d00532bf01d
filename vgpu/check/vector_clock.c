// A clock is an immutable Patricia tree, so a join costs only as much as the two differ.
#include "check/vector_clock.h"

#include <stdlib.h>

#include "base/arena.h"

typedef struct node {
    uint64_t references;
    uint64_t prefix; // a leaf's actor, or the bits above `bit` that all actors below share
    uint64_t bit;    // which tells the children apart; 0 in a leaf
    union {
        struct node *children[2];
        vgpu_epoch epoch;
    };
} node;

// Clocks that grew one from another, as a lock's or a grid barrier's do. Of two in a lineage the
// later version holds the earlier, which makes their join free.
typedef struct {
    uint64_t references, latest_version;
} lineage;

struct vgpu_vector_clock {
    uint64_t references, version;
    lineage *lineage;
    node *root;
};

static node *retain(node *n) {
    n->references++;
    return n;
}

static void release(node *n) {
    if (--n->references)
        return;
    if (n->bit) {
        release(n->children[0]);
        release(n->children[1]);
    }
    free(n);
}

static node *new_node(node contents) {
    node *n = vgpu_needed(malloc(sizeof *n));
    *n = contents;
    n->references = 1;
    return n;
}

static uint64_t bits_above(uint64_t actor, uint64_t bit) {
    return actor & ~(bit | (bit - 1));
}

static bool is_later(vgpu_epoch a, vgpu_epoch b) {
    return a.time != b.time ? a.time > b.time : a.gap_end - a.gap_start < b.gap_end - b.gap_start;
}

static bool has_children(const node *n, node *const children[2]) {
    return n->bit && n->children[0] == children[0] && n->children[1] == children[1];
}

// Returns a new reference: to one of the two, if that holds the other.
static node *merge(node *a, node *b) {
    if (a == b)
        return retain(a);
    if (a->bit < b->bit)
        return merge(b, a);
    if (!a->bit && a->prefix == b->prefix)
        return retain(is_later(b->epoch, a->epoch) ? b : a);
    if (!a->bit || bits_above(b->prefix, a->bit) != a->prefix) {
        const uint64_t bit = 1ULL << (63 - __builtin_clzll(a->prefix ^ b->prefix));
        node *low = a->prefix & bit ? b : a, *high = a->prefix & bit ? a : b;
        return new_node((node){.prefix = bits_above(a->prefix, bit),
                               .bit = bit,
                               .children = {retain(low), retain(high)}});
    }

    node *children[2];
    for (int side = 0; side < 2; side++) {
        if (a->bit == b->bit)
            children[side] = merge(a->children[side], b->children[side]);
        else if (side == ((b->prefix & a->bit) != 0))
            children[side] = merge(a->children[side], b);
        else
            children[side] = retain(a->children[side]);
    }
    node *same = has_children(a, children) ? a : has_children(b, children) ? b : NULL;
    if (!same)
        return new_node(
            (node){.prefix = a->prefix, .bit = a->bit, .children = {children[0], children[1]}});
    children[0]->references--;
    children[1]->references--;
    return retain(same);
}

vgpu_epoch vgpu_epoch_of(const vgpu_vector_clock *clock, uint64_t actor) {
    if (!clock)
        return (vgpu_epoch){0};
    const node *n = clock->root;
    while (n->bit)
        n = n->children[(actor & n->bit) != 0];
    return n->prefix == actor ? n->epoch : (vgpu_epoch){0};
}

void vgpu_vector_clear(vgpu_vector_clock **clock) {
    vgpu_vector_clock *old = *clock;
    *clock = NULL;
    if (!old || --old->references)
        return;
    release(old->root);
    if (!--old->lineage->references)
        free(old->lineage);
    free(old);
}

// Takes over the reference to `root`, which holds all that the clock did.
static void grow(vgpu_vector_clock **clock, node *root) {
    const bool is_latest = *clock && (*clock)->version == (*clock)->lineage->latest_version;
    lineage *line = is_latest ? (*clock)->lineage : vgpu_needed(calloc(1, sizeof *line));
    vgpu_vector_clock *grown = vgpu_needed(malloc(sizeof *grown));
    line->references++;
    *grown = (vgpu_vector_clock){1, ++line->latest_version, line, root};
    vgpu_vector_clear(clock);
    *clock = grown;
}

static void share(vgpu_vector_clock **into, vgpu_vector_clock *from) {
    from->references++;
    vgpu_vector_clear(into);
    *into = from;
}

void vgpu_vector_raise(vgpu_vector_clock **clock, uint64_t actor, vgpu_epoch epoch) {
    if (!is_later(epoch, vgpu_epoch_of(*clock, actor)))
        return;
    node *leaf = new_node((node){.prefix = actor, .epoch = epoch});
    grow(clock, *clock ? merge((*clock)->root, leaf) : retain(leaf));
    release(leaf);
}

void vgpu_vector_join(vgpu_vector_clock **into, vgpu_vector_clock *from) {
    if (!from || from == *into)
        return;
    if (!*into || (*into)->lineage == from->lineage) {
        if (!*into || (*into)->version < from->version)
            share(into, from);
        return;
    }
    node *root = merge(from->root, (*into)->root);
    if (root != from->root && root != (*into)->root) {
        grow(into, root);
        return;
    }
    if (root == from->root)
        share(into, from);
    release(root);
}
