#include "client/driver/images.h"

#include <errno.h>
#include <gelf.h>
#include <stdio.h>
#include <sys/param.h>

#include "client/core/connection.h"
#include "client/report/process.h"

#define FATBIN_MAGIC 0xBA55ED50U
#define WRAPPER_MAGIC 0x466243B1U

// What nvcc's host code points at a fat binary with. A fat binary's own header is as long.
typedef struct {
    uint32_t magic, version;
    const void *wrapped;
} wrapper;

static const vgpu_failure no_image = {
    cudaErrorInvalidKernelImage, SEVERITY_ERROR,
    "Pass all of what nvcc -ptx, -fatbin or -cubin made, or NVRTC's output, and not source code. "
    "PTX in memory must end with a NUL."};

// The last thing in a cubin is one of its two tables.
static uint64_t cubin_size(const void *cubin) {
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    return MAX(header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize,
               header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize);
}

// The sections whose names start so, as one text. Debuggers' copies end each line with a NUL.
static char *text_of_sections(Elf *cubin, const char *prefix, size_t *length) {
    char *text;
    FILE *out = vgpu_needed(open_memstream(&text, length));
    size_t names = 0;
    elf_getshdrstrndx(cubin, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(cubin, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(cubin, names, header.sh_name) : NULL;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (!name || strncmp(name, prefix, strlen(prefix)) != 0 || !data || !data->d_buf)
            continue;
        for (size_t i = 0; i < data->d_size; i++)
            fputc(((const char *)data->d_buf)[i] ?: '\n', out);
    }
    fclose(out);
    if (*length > 0)
        return text;
    free(text);
    return NULL;
}

// With -lineinfo or -G, ptxas keeps the PTX for debuggers, though without its source lines.
static void find_ptx_in_cubin(vgpu_fatbin *code) {
    elf_version(EV_CURRENT);
    Elf *cubin = elf_memory(code->cubin, code->cubin_size);
    code->ptx = text_of_sections(cubin, VGPU_PTX_SECTION, &code->ptx_length)
                    ?: text_of_sections(cubin, ".nv_debug_ptx_txt", &code->ptx_length);
    elf_end(cubin);
    if (!code->ptx)
        vgpu_stop_unsupported("a cubin without PTX. Make it with nvcc -fatbin -arch=sm_XX or with "
                              "nvcc -ptx, or add -lineinfo to -cubin");
}

// Passes over white space and comments.
static const char *first_token(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n");
        const bool is_line = strncmp(text, "//", 2) == 0;
        const char *end = is_line ? strchr(text, '\n') : NULL;
        if (strncmp(text, "/*", 2) == 0)
            end = strstr(text + 2, "*/");
        if (!end)
            return text;
        text = end + (is_line ? 1 : 2);
    }
}

// The `.target` of the first unit, such as 86; 0 if there is none.
static int target_of(const char *ptx) {
    const char *target = strstr(first_token(ptx), ".target");
    const char *number = target ? strchr(target, '_') : NULL;
    return number ? (int)strtol(number + 1, NULL, 10) : 0;
}

static cudaError_t read_fatbin(const void *image, size_t size, vgpu_fatbin *code) {
    if (!vgpu_is_whole_fatbin(image, size))
        return vgpu_fail(&no_image, "the fat binary is cut short or damaged");
    *code = vgpu_read_fatbin(image, vgpu_capability(vgpu_card()));
    if (!code->ptx && code->cubin)
        find_ptx_in_cubin(code);
    if (!code->ptx)
        vgpu_stop_for_rebuild(code->why_no_ptx);
    *code->why_no_ptx = '\0';
    return cudaSuccess;
}

static cudaError_t read_cubin(const void *image, size_t size, vgpu_fatbin *code) {
    if (size < sizeof(Elf64_Ehdr) || ((const Elf64_Ehdr *)image)->e_machine != EM_CUDA)
        return vgpu_fail(&no_image, "the ELF file is not a cubin");
    if (cubin_size(image) > size)
        return vgpu_fail(&no_image, "the cubin is cut short");
    code->cubin_size = cubin_size(image);
    code->cubin = vgpu_clone(image, code->cubin_size);
    find_ptx_in_cubin(code);
    return cudaSuccess;
}

static cudaError_t read_text(const char *image, size_t size, vgpu_fatbin *code) {
    code->ptx_length = size == UNKNOWN_SIZE ? strlen(image) : strnlen(image, size);
    code->ptx = vgpu_needed(strndup(image, code->ptx_length));
    if (strncmp(first_token(code->ptx), ".version", strlen(".version")) == 0)
        return cudaSuccess;
    vgpu_free_fatbin(code);
    return vgpu_fail(&no_image, "the image is neither PTX, a fat binary nor a cubin");
}

cudaError_t vgpu_read_image(const void *image, size_t size, vgpu_fatbin *code,
                            bool *was_assembled) {
    REQUIRE(image != NULL);
    *code = (vgpu_fatbin){0};
    // No magic number has a NUL, and a text may be shorter than one.
    uint32_t magic = 0;
    if (size >= sizeof(wrapper))
        memcpy(&magic, image, strnlen(image, sizeof magic));
    *was_assembled = true;
    if (magic == WRAPPER_MAGIC && size == UNKNOWN_SIZE) {
        TRY(read_fatbin(((const wrapper *)image)->wrapped, size, code));
    } else if (magic == FATBIN_MAGIC) {
        TRY(read_fatbin(image, size, code));
    } else if (memcmp(&magic, ELFMAG, SELFMAG) == 0) {
        TRY(read_cubin(image, size, code));
    } else {
        *was_assembled = false;
        TRY(read_text(image, size, code));
    }
    const int target = target_of(code->ptx);
    const int own = vgpu_capability(vgpu_card());
    if (target > own) {
        char feature[100];
        snprintf(feature, sizeof feature, "code for sm_%d on a device of compute capability %d.%d",
                 target, own / 10, own % 10);
        vgpu_stop_unsupported(feature);
    }
    return cudaSuccess;
}

cudaError_t vgpu_read_image_file(const char *path, vgpu_bytes *contents) {
    static const vgpu_failure unreadable = {
        cudaErrorFileNotFound, SEVERITY_ERROR,
        "A relative path starts from the folder that the program runs in."};
    REQUIRE(path != NULL);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return vgpu_fail(&unreadable, "%s cannot be opened: %s", path, strerror(errno));
    FILE *out = vgpu_needed(open_memstream(&contents->bytes, &contents->size));
    char buffer[BUFSIZ];
    for (size_t count;
         ftell(out) <= VGPU_LARGEST_PAYLOAD && (count = fread(buffer, 1, sizeof buffer, file)) > 0;)
        fwrite(buffer, 1, count, out);
    fclose(file);
    fclose(out);
    if (contents->size > VGPU_LARGEST_PAYLOAD)
        vgpu_stop_unsupported("a module of more than 256 MB");
    return cudaSuccess;
}
