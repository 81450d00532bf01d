// Links the units of a program that was compiled with -rdc=true. Each starts at its .version, and
// has names and file numbers of its own. A name that is .visible, .weak, .common or .extern means
// one function or variable in all of them. nvlink has already refused the programs in which such a
// name is undefined, or defined twice.
#include <search.h>
#include <stdlib.h>

#include "ptx/parser.h"

typedef struct {
    const char *text;
    size_t length;
    ptx_operand meaning;
    ptx_linkage defined_as; // LINKAGE_EXTERN until there is a definition
} linked_name;

static int compare_names(const void *left, const void *right) {
    const linked_name *a = left, *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->text, b->text, a->length);
}

void vgpu_ptx_begin_unit(ptx_parser *p) {
    vgpu_ptx_leave_scope(p, NULL);
    for (uint32_t i = 0; i < p->module->file_count; i++)
        if (p->module->files[i].number > p->file_base)
            p->file_base = p->module->files[i].number;
}

static void leave_to_arena(void *name) {
    (void)name;
}

void vgpu_ptx_end_linking(ptx_parser *p) {
    tdestroy(p->linked_names, leave_to_arena);
}

// linkage := .visible | .extern | .weak | .common
bool vgpu_ptx_accept_linkage(ptx_parser *p) {
    if (accept(p, ".visible"))
        p->linkage = LINKAGE_VISIBLE;
    else if (accept(p, ".extern"))
        p->linkage = LINKAGE_EXTERN;
    else if (accept(p, ".weak") || accept(p, ".common"))
        p->linkage = LINKAGE_WEAK;
    else
        return false;
    return true;
}

uint32_t vgpu_ptx_parse_file_number(ptx_parser *p) {
    return p->file_base + vgpu_ptx_parse_count(p, UINT32_MAX - p->file_base);
}

// What a function declares within itself is its own, whatever the function's linkage.
static bool is_linked(const ptx_parser *p) {
    return p->linkage != LINKAGE_NONE && !p->function;
}

bool vgpu_ptx_find_linked(ptx_parser *p, ptx_token name, ptx_operand_kind kind,
                          ptx_operand *meaning) {
    const linked_name wanted = {.text = name.text, .length = name.length};
    linked_name **known = is_linked(p) ? tfind(&wanted, &p->linked_names, compare_names) : NULL;
    if (!known)
        return false;
    if ((*known)->meaning.kind != kind)
        vgpu_ptx_fail(p, "a name that is not both a function's and a variable's");
    *meaning = (*known)->meaning;
    return true;
}

bool vgpu_ptx_link(ptx_parser *p, const char *name, ptx_operand meaning, bool defines) {
    if (!is_linked(p))
        return false;
    linked_name *added = vgpu_arena_take(p->arena, 1, sizeof *added);
    *added = (linked_name){name, strlen(name), meaning, LINKAGE_EXTERN};
    linked_name *known =
        *(linked_name **)vgpu_needed(tsearch(added, &p->linked_names, compare_names));
    if (!defines || p->linkage <= known->defined_as)
        return false;
    known->defined_as = p->linkage;
    return true;
}
