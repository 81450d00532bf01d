#include "runtime/core/fatbin.h"

#include <elf.h>
#include <string.h>

enum { KIND_PTX = 1, KIND_CUBIN = 2, CAPABILITY = 75, COMPRESSED = 0x2000 | 0x8000 };

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t entries_size;
} container_header;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size, unused;
    uint16_t minor, major;
    uint32_t capability;
    uint64_t name, flags;
} entry_header;

static void read_ptx(vgpu_fatbin *fatbin, const entry_header *entry, const char *payload) {
    fatbin->ptx_major = entry->major;
    if (entry->capability > CAPABILITY) {
        fatbin->why_no_ptx = "code for a GPU newer than compute capability 7.5";
    } else if (entry->flags & COMPRESSED) {
        fatbin->why_no_ptx = "compressed device code (compile with -Xfatbin -compress=false)";
    } else {
        fatbin->ptx = payload;
        fatbin->ptx_length = strnlen(payload, entry->payload_size);
    }
}

vgpu_fatbin vgpu_read_fatbin(const void *container) {
    vgpu_fatbin fatbin = {.why_no_ptx = "device code without PTX (compile with -code=compute_75)"};
    const container_header *header = container;
    const char *next = (const char *)container + header->header_size;
    for (const char *end = next + header->entries_size; next < end;) {
        entry_header entry;
        memcpy(&entry, next, sizeof entry);
        const char *payload = next + entry.header_size;
        if (entry.kind == KIND_PTX)
            read_ptx(&fatbin, &entry, payload);
        if (entry.kind == KIND_CUBIN && entry.capability == CAPABILITY &&
            !(entry.flags & COMPRESSED))
            fatbin.cubin = (const uint8_t *)payload;
        next = payload + entry.payload_size;
    }
    return fatbin;
}

// A cubin is an ELF file, whose section .nv.info is a list of these.
enum { FORMAT_SIZED = 4, ATTRIBUTE_REGISTER_COUNT = 0x2f };

typedef struct {
    uint8_t format, attribute;
    uint16_t size;
    uint32_t symbol, value; // of a register count
} info_entry;

static const Elf64_Shdr *sections_of(const uint8_t *cubin) {
    return (const Elf64_Shdr *)(cubin + ((const Elf64_Ehdr *)cubin)->e_shoff);
}

static const char *string_at(const uint8_t *cubin, uint32_t table, uint32_t offset) {
    return (const char *)cubin + sections_of(cubin)[table].sh_offset + offset;
}

static const Elf64_Shdr *find_section(const uint8_t *cubin, const char *name) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)cubin;
    const Elf64_Shdr *sections = sections_of(cubin);
    for (int i = 0; i < header->e_shnum; i++)
        if (strcmp(string_at(cubin, header->e_shstrndx, sections[i].sh_name), name) == 0)
            return &sections[i];
    return NULL;
}

int vgpu_count_registers(const uint8_t *cubin, const char *kernel) {
    const Elf64_Shdr *info = find_section(cubin, ".nv.info");
    const Elf64_Shdr *table = find_section(cubin, ".symtab");
    for (size_t at = 0; info && table && at < info->sh_size;) {
        const info_entry *entry = (const info_entry *)(cubin + info->sh_offset + at);
        const Elf64_Sym *symbols = (const Elf64_Sym *)(cubin + table->sh_offset);
        if (entry->attribute == ATTRIBUTE_REGISTER_COUNT &&
            strcmp(string_at(cubin, table->sh_link, symbols[entry->symbol].st_name), kernel) == 0)
            return (int)entry->value;
        at += offsetof(info_entry, symbol) + (entry->format == FORMAT_SIZED ? entry->size : 0);
    }
    return 0;
}
