#include "client/forward/cubin.h"

#include <elf.h>
#include <stdio.h>

#include "base/clone.h"

// After the old bytes, which stay where they are: the PTX, the sections' names with one more, and
// the table of sections with one more.
vgpu_bytes vgpu_cubin_with_ptx(vgpu_bytes cubin, const char *ptx) {
    Elf64_Ehdr header;
    memcpy(&header, cubin.bytes, sizeof header);
    const size_t table_size = header.e_shnum * sizeof(Elf64_Shdr);
    Elf64_Shdr *table = vgpu_clone(cubin.bytes + header.e_shoff, table_size);
    Elf64_Shdr *names = &table[header.e_shstrndx];
    const Elf64_Shdr added = {.sh_name = names->sh_size,
                              .sh_type = SHT_PROGBITS,
                              .sh_offset = cubin.size,
                              .sh_size = strlen(ptx),
                              .sh_addralign = 1};

    vgpu_bytes result;
    FILE *out = vgpu_needed(open_memstream(&result.bytes, &result.size));
    fwrite(cubin.bytes, 1, cubin.size, out);
    fputs(ptx, out);
    fwrite(cubin.bytes + names->sh_offset, 1, names->sh_size, out);
    fwrite(VGPU_PTX_SECTION, 1, sizeof VGPU_PTX_SECTION, out);
    names->sh_offset = added.sh_offset + added.sh_size;
    names->sh_size += sizeof VGPU_PTX_SECTION;
    while (ftell(out) % sizeof(Elf64_Off) != 0)
        fputc(0, out);
    header.e_shoff = ftell(out);
    header.e_shnum++;
    fwrite(table, 1, table_size, out);
    fwrite(&added, 1, sizeof added, out);
    fclose(out);
    free(table);
    memcpy(result.bytes, &header, sizeof header);
    return result;
}
