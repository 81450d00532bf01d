// Our libnvrtc, in front of NVIDIA's. It asks for line information, for findings, and puts the PTX
// in the cubins that it hands out.
#include <dlfcn.h>
#include <stdbool.h>

#include "base/clone.h"
#include "client/forward/cubin.h"
#include "client/forward/forward.h"
#include "client/forward/toolkit_library.h"
#include "client/stub.h"

MARK_AS_VIRTUAL();

// nvrtcResult and nvrtcProgram, declared here so that wb builds without NVRTC.
enum { SUCCESS = 0 };
typedef int compiler(void *program, int option_count, const char *const *options);
typedef int sizer(void *program, size_t *size);
typedef int getter(void *program, char *bytes);

static void lack_compiler(void) {
    vgpu_stop_in_stand_in("NVRTC, which this CUDA toolkit lacks");
}

vgpu_forwarded *vgpu_find_forwarded(const char *name) {
    static void *library;
    static bool has_looked;
    if (!has_looked)
        library = vgpu_open_toolkit_library("libnvrtc");
    has_looked = true;
    vgpu_forwarded *found = library ? (vgpu_forwarded *)dlsym(library, name) : NULL;
    return found ?: lack_compiler;
}

static bool asks_for_lines(const char *option) {
    static const char *const OPTIONS[] = {"-lineinfo", "--generate-line-info", "-G",
                                          "--device-debug"};
    for (size_t i = 0; option && i < COUNT_OF(OPTIONS); i++)
        if (strcmp(option, OPTIONS[i]) == 0)
            return true;
    return false;
}

int nvrtcCompileProgram(void *program, int count, const char *const *options) {
    compiler *compile = (compiler *)vgpu_find_forwarded(__func__);
    if (count < 0 || (count > 0 && !options))
        return compile(program, count, options);
    const char **all = vgpu_needed(calloc(count + 1, sizeof *all));
    bool has_lines = false;
    for (int i = 0; i < count; i++)
        has_lines |= asks_for_lines(all[i] = options[i]);
    all[count] = "-lineinfo";
    const int result = compile(program, count + !has_lines, all);
    free(all);
    return result;
}

// `got` is for the caller to free, whatever the result.
static int fetch(void *program, const char *size_call, const char *get_call, vgpu_bytes *got) {
    *got = (vgpu_bytes){0};
    const int result = ((sizer *)vgpu_find_forwarded(size_call))(program, &got->size);
    if (result != SUCCESS || got->size == 0)
        return result;
    got->bytes = vgpu_needed(malloc(got->size));
    return ((getter *)vgpu_find_forwarded(get_call))(program, got->bytes);
}

// There is no cubin for a virtual architecture, and no PTX with link-time optimization.
static int make_cubin(void *program, vgpu_bytes *made) {
    vgpu_bytes cubin, ptx = {0};
    const int result = fetch(program, "nvrtcGetCUBINSize", "nvrtcGetCUBIN", &cubin);
    *made = cubin;
    if (result == SUCCESS && cubin.bytes &&
        fetch(program, "nvrtcGetPTXSize", "nvrtcGetPTX", &ptx) == SUCCESS && ptx.size > 1) {
        *made = vgpu_cubin_with_ptx(cubin, ptx.bytes);
        free(cubin.bytes);
    }
    free(ptx.bytes);
    return result;
}

int nvrtcGetCUBINSize(void *program, size_t *size) {
    if (!size)
        return ((sizer *)vgpu_find_forwarded(__func__))(program, size);
    vgpu_bytes cubin;
    const int result = make_cubin(program, &cubin);
    *size = cubin.size;
    free(cubin.bytes);
    return result;
}

int nvrtcGetCUBIN(void *program, char *bytes) {
    if (!bytes)
        return ((getter *)vgpu_find_forwarded(__func__))(program, bytes);
    vgpu_bytes cubin;
    const int result = make_cubin(program, &cubin);
    if (cubin.bytes)
        memcpy(bytes, cubin.bytes, cubin.size);
    free(cubin.bytes);
    return result;
}
