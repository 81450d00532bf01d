#include "client/report/host_place.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>
#include <unwind.h>

#include "base/clone.h"
#include "base/map.h"
#include "base/own_files.h"

// Code that was inlined at a line of the program's own.
typedef struct inlined {
    struct inlined *next;
    Dwarf_Addr start, end;
    vgpu_place called_at;
} inlined;

// The executable, or a shared library. It is kept for good, since places point into it.
typedef struct object {
    struct object *next;
    char *path;
    Dwarf *debug_info; // NULL if it has none
    vgpu_map scanned_units;
    inlined *inlined_calls; // inner calls come before the ones around them
} object;

static object *objects;
static vgpu_map places; // by address; libdw is asked once for each

static Dwarf_Word number_of(Dwarf_Die *die, int name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static void note_inlined_call(object *owner, Dwarf_Die *call, Dwarf_Files *files) {
    vgpu_place place = {dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL),
                        (int)number_of(call, DW_AT_call_line)};
    Dwarf_Addr base, start, end;
    if (vgpu_is_own_file(place.file))
        for (ptrdiff_t at = 0; (at = dwarf_ranges(call, at, &base, &start, &end)) > 0;)
            owner->inlined_calls = NEW(inlined, owner->inlined_calls, start, end, place);
}

static void scan_for_inlined_calls(object *owner, Dwarf_Die *parent, Dwarf_Files *files) {
    Dwarf_Die child;
    for (int more = dwarf_child(parent, &child); more == 0;
         more = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            note_inlined_call(owner, &child, files);
        scan_for_inlined_calls(owner, &child, files);
    }
}

// One scan of the unit serves all addresses: dwarf_getscopes would walk it again for each.
static vgpu_place place_of_inlined_call(object *owner, Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Files *files;
    if (!vgpu_map_get(&owner->scanned_units, dwarf_dieoffset(unit)) &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        vgpu_map_put(&owner->scanned_units, dwarf_dieoffset(unit), files);
        scan_for_inlined_calls(owner, unit, files);
    }
    for (const inlined *call = owner->inlined_calls; call; call = call->next)
        if (call->start <= address && address < call->end)
            return call->called_at;
    return (vgpu_place){0};
}

static vgpu_place look_up(object *owner, Dwarf_Addr address) {
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL;
         owner->debug_info &&
         dwarf_get_units(owner->debug_info, cursor, &cursor, NULL, NULL, &unit, NULL) == 0;) {
        if (dwarf_haspc(&unit, address) != 1)
            continue;
        Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
        vgpu_place place = {dwarf_linesrc(line, NULL, NULL), 0};
        dwarf_lineno(line, &place.line);
        return vgpu_is_own_file(place.file) ? place : place_of_inlined_call(owner, &unit, address);
    }
    return (vgpu_place){0};
}

static object *open_object(const char *path) {
    for (object *known = objects; known; known = known->next)
        if (strcmp(known->path, path) == 0)
            return known;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    objects = NEW(object, objects, vgpu_needed(strdup(path)),
                  .debug_info = dwarf_begin(file, DWARF_C_READ));
    if (!objects->debug_info && file >= 0)
        close(file);
    return objects;
}

// An address, and the object that is loaded there.
typedef struct {
    uintptr_t address;
    struct dl_phdr_info *found;
} search;

static int search_object(struct dl_phdr_info *loaded, size_t size, void *context) {
    (void)size;
    search *wanted = context;
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            wanted->address - loaded->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            *wanted->found = *loaded;
            return true;
        }
    }
    return false;
}

bool vgpu_find_loaded_object(uintptr_t address, struct dl_phdr_info *found) {
    return dl_iterate_phdr(search_object, &(search){address, found});
}

vgpu_place vgpu_place_of_code(uintptr_t address) {
    vgpu_place *known = vgpu_map_get(&places, address);
    if (!known) {
        struct dl_phdr_info loaded;
        vgpu_place found = {0};
        if (vgpu_find_loaded_object(address, &loaded))
            found = look_up(open_object(*loaded.dlpi_name ? loaded.dlpi_name : "/proc/self/exe"),
                            address - loaded.dlpi_addr);
        vgpu_map_put(&places, address, known = vgpu_clone(&found, sizeof found));
    }
    return *known;
}

void vgpu_forget_code_addresses(void) {
    vgpu_map_clear(&places);
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *result) {
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    // A return address may already be on the line after the call.
    vgpu_place place = *(vgpu_place *)result = vgpu_place_of_code(address - !interrupted);
    return place.file ? _URC_END_OF_STACK : _URC_NO_REASON;
}

vgpu_place vgpu_host_place(void) {
    vgpu_place place = {0};
    _Unwind_Backtrace(visit_frame, &place);
    return place;
}
