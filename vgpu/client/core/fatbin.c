#include "client/core/fatbin.h"

#include <gelf.h>
#include <lz4.h>
#include <stdio.h>
#include <sys/param.h>
#include <zstd.h>

#include "base/clone.h"

enum { KIND_PTX = 1, KIND_CUBIN = 2 };
enum { COMPRESSED_WITH_LZ4 = 0x2000, COMPRESSED_WITH_ZSTD = 0x8000 };

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t entries_size;
} container_header;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size; // with padding
    uint32_t compressed_size, unused;
    uint16_t minor, major;
    uint32_t capability;
    uint64_t name, flags, also_unused;
    uint64_t expanded_size;
} entry_header;

// A copy of the entry's contents and a NUL, for the caller to free; NULL if they are damaged.
static char *contents_of(const entry_header *entry, size_t *size) {
    const char *payload = (const char *)entry + entry->header_size;
    const bool is_compressed = entry->flags & (COMPRESSED_WITH_LZ4 | COMPRESSED_WITH_ZSTD);
    *size = is_compressed ? entry->expanded_size : entry->payload_size;
    char *contents = vgpu_needed(calloc(*size + 1, 1));
    if (!is_compressed)
        return memcpy(contents, payload, *size);
    bool expanded =
        entry->flags & COMPRESSED_WITH_ZSTD
            ? !ZSTD_isError(ZSTD_decompress(contents, *size, payload, entry->compressed_size))
            : LZ4_decompress_safe(payload, contents, (int)entry->compressed_size, (int)*size) >= 0;
    if (expanded)
        return contents;
    free(contents);
    return NULL;
}

// The first entry if `previous` is NULL, and NULL after the last.
static const entry_header *next_entry(const container_header *header,
                                      const entry_header *previous) {
    const char *first = (const char *)header + header->header_size;
    const char *next =
        previous ? (const char *)previous + previous->header_size + previous->payload_size : first;
    return next < first + header->entries_size ? (const entry_header *)next : NULL;
}

bool vgpu_is_whole_fatbin(const void *container, size_t size) {
    const container_header *header = container;
    if (header->header_size > size || header->entries_size > size - header->header_size)
        return false;
    uint64_t left = header->entries_size;
    for (const entry_header *entry = NULL; (entry = next_entry(header, entry));) {
        if (left < sizeof *entry || entry->header_size < sizeof *entry ||
            entry->header_size > left || entry->payload_size > left - entry->header_size ||
            entry->compressed_size > entry->payload_size)
            return false;
        left -= entry->header_size + entry->payload_size;
    }
    return true;
}

int vgpu_newest_architecture(const void *container) {
    uint32_t newest = 0;
    for (const entry_header *entry = NULL; (entry = next_entry(container, entry));)
        newest = MAX(newest, entry->capability);
    return (int)newest;
}

static const entry_header *newer_of(const entry_header *known, const entry_header *other) {
    return known && known->capability >= other->capability ? known : other;
}

// Like a driver, this takes the newest code that the card can run. Machine code runs only within
// its own major version.
vgpu_fatbin vgpu_read_fatbin(const void *container, unsigned capability) {
    const entry_header *ptx = NULL, *cubin = NULL;
    bool has_newer_ptx = false;
    for (const entry_header *entry = NULL; (entry = next_entry(container, entry));) {
        if (entry->capability > capability)
            has_newer_ptx |= entry->kind == KIND_PTX;
        else if (entry->kind == KIND_PTX)
            ptx = newer_of(ptx, entry);
        else if (entry->kind == KIND_CUBIN && entry->capability / 10 == capability / 10)
            cubin = newer_of(cubin, entry);
    }

    vgpu_fatbin fatbin = {0};
    if (cubin)
        fatbin.cubin = contents_of(cubin, &fatbin.cubin_size);
    if (ptx && (fatbin.ptx = contents_of(ptx, &fatbin.ptx_length))) {
        fatbin.ptx_length = strlen(fatbin.ptx); // without the padding
        return fatbin;
    }
    char *why = fatbin.why_no_ptx;
    if (ptx)
        snprintf(why, sizeof fatbin.why_no_ptx, "device code that it cannot decompress");
    else if (has_newer_ptx)
        snprintf(why, sizeof fatbin.why_no_ptx,
                 "code for a GPU newer than compute capability %u.%u", capability / 10,
                 capability % 10);
    else
        snprintf(why, sizeof fatbin.why_no_ptx, "device code without PTX");
    return fatbin;
}

vgpu_fatbin vgpu_read_linked_fatbin(const void *container, const void *const *parts,
                                    unsigned capability) {
    vgpu_fatbin linked = vgpu_read_fatbin(container, capability);
    free(linked.ptx);
    *linked.why_no_ptx = '\0';
    FILE *units = vgpu_needed(open_memstream(&linked.ptx, &linked.ptx_length));
    for (; *parts; parts++) {
        vgpu_fatbin part = vgpu_read_fatbin(*parts, capability);
        if (part.ptx) {
            fwrite(part.ptx, 1, part.ptx_length, units);
            fputc('\n', units);
        } else {
            memcpy(linked.why_no_ptx, part.why_no_ptx, sizeof part.why_no_ptx);
        }
        vgpu_free_fatbin(&part);
    }
    fclose(units);
    return linked;
}

void vgpu_free_fatbin(vgpu_fatbin *fatbin) {
    free(fatbin->ptx);
    free(fatbin->cubin);
}

// A cubin is an ELF file, whose section .nv.info is a list of these.
enum { FORMAT_SIZED = 4, ATTRIBUTE_REGISTER_COUNT = 0x2f };

typedef struct {
    uint8_t format, attribute;
    uint16_t size;
    uint32_t symbol, value; // of a register count
} info_entry;

static Elf_Data *find_section(Elf *cubin, const char *name, GElf_Shdr *header) {
    size_t names;
    if (elf_getshdrstrndx(cubin, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(cubin, section));)
        if (gelf_getshdr(section, header) &&
            strcmp(elf_strptr(cubin, names, header->sh_name) ?: "", name) == 0)
            return elf_getdata(section, NULL);
    return NULL;
}

static unsigned find_register_count(Elf *cubin, const char *kernel) {
    GElf_Shdr info_header, table_header;
    Elf_Data *info = find_section(cubin, ".nv.info", &info_header);
    Elf_Data *table = find_section(cubin, ".symtab", &table_header);
    for (size_t at = 0; info && table && at + sizeof(info_entry) <= info->d_size;) {
        info_entry entry;
        GElf_Sym symbol;
        memcpy(&entry, (const char *)info->d_buf + at, sizeof entry);
        if (entry.attribute == ATTRIBUTE_REGISTER_COUNT &&
            gelf_getsym(table, (int)entry.symbol, &symbol) &&
            strcmp(elf_strptr(cubin, table_header.sh_link, symbol.st_name) ?: "", kernel) == 0)
            return entry.value;
        at += offsetof(info_entry, symbol) + (entry.format == FORMAT_SIZED ? entry.size : 0);
    }
    return 0;
}

unsigned vgpu_count_registers(const vgpu_fatbin *fatbin, const char *kernel) {
    elf_version(EV_CURRENT);
    Elf *cubin = fatbin->cubin ? elf_memory(fatbin->cubin, fatbin->cubin_size) : NULL;
    unsigned registers = cubin ? find_register_count(cubin, kernel) : 0;
    elf_end(cubin);
    return registers;
}
