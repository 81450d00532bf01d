// Names in nested scopes: a hash table whose entries also form a stack.
#include "ptx/parser.h"

static size_t bucket_of(const char *text, size_t length) {
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text[i];
    return hash % SYMBOL_BUCKETS;
}

void vgpu_ptx_declare(ptx_parser *p, ptx_token name, ptx_operand meaning, uint32_t range) {
    ptx_symbol **bucket = &p->buckets[bucket_of(name.text, name.length)];
    ptx_symbol *symbol = vgpu_arena_take(p->arena, 1, sizeof *symbol);
    uint32_t serial = p->newest ? p->newest->serial + 1 : 0;
    *symbol = (ptx_symbol){name.text, name.length, meaning, range, serial, *bucket, p->newest};
    *bucket = p->newest = symbol;
}

// With a `number`, finds a range that holds it.
static const ptx_symbol *find(const ptx_parser *p, const char *text, size_t length,
                              const uint32_t *number) {
    for (const ptx_symbol *s = p->buckets[bucket_of(text, length)]; s; s = s->same_bucket)
        if (s->length == length && (number ? *number < s->range : !s->range) &&
            !memcmp(s->text, text, length))
            return s;
    return NULL;
}

bool vgpu_ptx_look_up(const ptx_parser *p, const char *text, size_t length, ptx_operand *meaning) {
    size_t stem = length;
    uint32_t number = 0;
    for (uint32_t unit = 1; stem && text[stem - 1] >= '0' && text[stem - 1] <= '9'; unit *= 10)
        number += unit * (text[--stem] - '0');
    const ptx_symbol *exact = find(p, text, length, NULL);
    const ptx_symbol *range = stem < length ? find(p, text, stem, &number) : NULL;
    if (range && (!exact || range->serial > exact->serial)) {
        *meaning = range->meaning;
        meaning->index += number * registers_in(meaning->bits);
    } else if (exact) {
        *meaning = exact->meaning;
    }
    return exact || range;
}

void vgpu_ptx_leave_scope(ptx_parser *p, const ptx_symbol *newest_outside) {
    for (; p->newest != newest_outside; p->newest = p->newest->older)
        p->buckets[bucket_of(p->newest->text, p->newest->length)] = p->newest->same_bucket;
}
