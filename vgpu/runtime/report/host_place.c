#include "runtime/report/host_place.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <unwind.h>

#include "runtime/core/call.h"
#include "runtime/core/map.h"

// Code that was inlined at a line of the program's own.
typedef struct inlined {
    struct inlined *next;
    Dwarf_Addr start, end;
    vgpu_place called_at;
} inlined;

static Dwarf *debug_info;
static uintptr_t load_bias;
static vgpu_map places; // by address; libdw is asked once for each
static vgpu_map scanned_units;
static inlined *inlined_calls; // inner calls come before the ones around them

static bool ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), wanted = strlen(ending);
    return length >= wanted && strcmp(text + length - wanted, ending) == 0;
}

static bool is_own_source(const char *file) {
    if (!file || ends_with(file, ".stub.c"))
        return false;
    return ends_with(file, ".cu") || !strstr(file, "/include/");
}

static Dwarf_Word number_of(Dwarf_Die *die, int name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static void note_inlined_call(Dwarf_Die *call, Dwarf_Files *files) {
    vgpu_place place = {dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL),
                        (int)number_of(call, DW_AT_call_line)};
    Dwarf_Addr base, start, end;
    if (is_own_source(place.file))
        for (ptrdiff_t at = 0; (at = dwarf_ranges(call, at, &base, &start, &end)) > 0;)
            inlined_calls = NEW(inlined, inlined_calls, start, end, place);
}

static void scan_for_inlined_calls(Dwarf_Die *parent, Dwarf_Files *files) {
    Dwarf_Die child;
    for (int more = dwarf_child(parent, &child); more == 0;
         more = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            note_inlined_call(&child, files);
        scan_for_inlined_calls(&child, files);
    }
}

// One scan of the unit serves all addresses: dwarf_getscopes would walk it again for each.
static vgpu_place place_of_inlined_call(Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Files *files;
    if (!vgpu_map_get(&scanned_units, dwarf_dieoffset(unit)) &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        vgpu_map_put(&scanned_units, dwarf_dieoffset(unit), files);
        scan_for_inlined_calls(unit, files);
    }
    for (const inlined *call = inlined_calls; call; call = call->next)
        if (call->start <= address && address < call->end)
            return call->called_at;
    return (vgpu_place){0};
}

// nvcc compiles programs as C++, so code in C is this library or one like it.
static bool is_written_in_c(Dwarf_Die *unit) {
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C11 || language == DW_LANG_C99;
}

static vgpu_place look_up(Dwarf_Addr address) {
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL;
         dwarf_get_units(debug_info, cursor, &cursor, NULL, NULL, &unit, NULL) == 0;) {
        if (is_written_in_c(&unit) || dwarf_haspc(&unit, address) != 1)
            continue;
        Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
        vgpu_place place = {dwarf_linesrc(line, NULL, NULL), 0};
        dwarf_lineno(line, &place.line);
        return is_own_source(place.file) ? place : place_of_inlined_call(&unit, address);
    }
    return (vgpu_place){0};
}

// The executable is the first object listed.
static int note_load_bias(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    load_bias = object->dlpi_addr;
    return 1;
}

static bool has_debug_info(void) {
    static bool opened;
    if (!opened) {
        opened = true;
        dl_iterate_phdr(note_load_bias, NULL);
        debug_info = dwarf_begin(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), DWARF_C_READ);
    }
    return debug_info != NULL;
}

vgpu_place vgpu_place_of_code(uintptr_t address) {
    vgpu_place *known = vgpu_map_get(&places, address);
    if (!known) {
        vgpu_place found = has_debug_info() ? look_up(address - load_bias) : (vgpu_place){0};
        vgpu_map_put(&places, address, known = vgpu_clone(&found, sizeof found));
    }
    return *known;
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
