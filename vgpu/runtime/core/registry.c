#include "runtime/core/registry.h"

#include "runtime/core/fatbin.h"
#include "runtime/core/limits.h"
#include "runtime/core/map.h"
#include "runtime/report/process.h"

// What __cudaRegisterFatBinary is given. After a device link, the PTX is in the parts.
typedef struct {
    int magic, version;
    const void *container;
    const void *const *parts;
} wrapper;

enum { DEVICE_LINKED = 2, FIRST_PTX_OF_CUDA_13 = 9, USUAL_REGISTERS = 32 };

typedef struct image {
    struct image *next;
    const void *binary; // the handle that it was registered under
    vgpu_fatbin code;
    vgpu_module *module;
} image;

typedef struct {
    const void *binary;
    const char *name;
    void **managed_pointer; // where the host keeps a __managed__ variable's address
    vgpu_function function;
} entity;

static image *images;
static vgpu_map functions, symbols, managed_variables;

static void add_image(const void *binary, const void *container) {
    images = NEW(image, images, binary, vgpu_read_fatbin(container), NULL);
}

void *__cudaRegisterFatBinary(wrapper *binary) {
    CALL();
    if (binary->version != DEVICE_LINKED)
        add_image(binary, binary->container);
    for (size_t i = 0; binary->version == DEVICE_LINKED && binary->parts[i]; i++)
        add_image(binary, binary->parts[i]);
    return binary;
}

void __cudaRegisterFatBinaryEnd(void) {}

// The report, which is written later, still needs the modules.
void __cudaUnregisterFatBinary(void) {}

// A template may be instantiated, and registered, by several files.
static void add(vgpu_map *map, const void *host_address, entity added) {
    CALL();
    if (!vgpu_map_get(map, (uintptr_t)host_address))
        vgpu_map_put(map, (uintptr_t)host_address, vgpu_clone(&added, sizeof added));
}

void __cudaRegisterFunction(void *binary, const void *host_address, const char *unused,
                            const char *name) {
    (void)unused;
    add(&functions, host_address, (entity){.binary = binary, .name = name});
}

void __cudaRegisterVar(void *binary, const void *host_address, const char *unused,
                       const char *name) {
    (void)unused;
    add(&symbols, host_address, (entity){.binary = binary, .name = name});
}

void __cudaRegisterManagedVar(void *binary, void **pointer, const char *unused, const char *name) {
    (void)unused;
    add(&managed_variables, pointer,
        (entity){.binary = binary, .name = name, .managed_pointer = pointer});
}

// The module of an image that mentions the entity, or NULL.
static vgpu_module *module_for(image *candidate, const entity *wanted) {
    const vgpu_fatbin *code = &candidate->code;
    if (candidate->binary != wanted->binary || !code->ptx ||
        !memmem(code->ptx, code->ptx_length, wanted->name, strlen(wanted->name)))
        return NULL;
    if (!candidate->module) {
        vgpu_interpreting = true;
        candidate->module = vgpu_load_module(vgpu_the_gpu, code->ptx, code->ptx_length);
        vgpu_interpreting = false;
    }
    if (!candidate->module)
        vgpu_stop_unsupported(vgpu_unsupported_feature(vgpu_the_gpu));
    return candidate->module;
}

static _Noreturn void stop_without_code(const entity *wanted) {
    for (const image *each = images; each; each = each->next)
        if (each->binary == wanted->binary && !each->code.ptx)
            vgpu_stop_unsupported(each->code.why_no_ptx);
    vgpu_stop_unsupported("a kernel or variable that is missing from the program's PTX");
}

static vgpu_function prepare(vgpu_kernel *kernel, const uint8_t *cubin, const char *name) {
    const vgpu_kernel_facts *facts = vgpu_describe_kernel(kernel);
    int registers = cubin ? vgpu_count_registers(cubin, name) : 0;
    return (vgpu_function){kernel, facts, registers ? registers : USUAL_REGISTERS,
                           VGPU_SHARED_BYTES_PER_BLOCK - (int)facts->shared_bytes,
                           cudaSharedmemCarveoutDefault};
}

static vgpu_function load_function(const entity *wanted) {
    for (image *each = images; each; each = each->next) {
        vgpu_module *module = module_for(each, wanted);
        vgpu_kernel *kernel = module ? vgpu_find_kernel(module, wanted->name) : NULL;
        if (kernel)
            return prepare(kernel, each->code.cubin, wanted->name);
    }
    stop_without_code(wanted);
}

static vgpu_region *load_variable(const entity *wanted) {
    for (image *each = images; each; each = each->next) {
        vgpu_module *module = each->module ? each->module : module_for(each, wanted);
        bool searchable = module && each->binary == wanted->binary;
        vgpu_region *variable = searchable ? vgpu_find_variable(module, wanted->name) : NULL;
        if (variable)
            return variable;
    }
    stop_without_code(wanted);
}

static void bind_managed_variable(void *registered) {
    const entity *variable = registered;
    *variable->managed_pointer = (void *)load_variable(variable)->address;
    add(&symbols, *variable->managed_pointer, *variable);
}

// Runs before the host first uses a __managed__ variable.
char __cudaInitModule(void) {
    CALL();
    vgpu_map_each(&managed_variables, bind_managed_variable);
    return true;
}

cudaError_t vgpu_find_function(const void *host_address, vgpu_function **function) {
    static const vgpu_failure not_a_kernel = {cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
                                              "Pass the name of a __global__ function."};
    entity *found = vgpu_map_get(&functions, (uintptr_t)host_address);
    if (!found)
        return vgpu_fail(&not_a_kernel, "the function is not a kernel");
    if (!found->function.kernel)
        found->function = load_function(found);
    *function = &found->function;
    return cudaSuccess;
}

cudaError_t vgpu_find_symbol(const void *host_address, vgpu_region **variable) {
    static const vgpu_failure not_a_symbol = {
        cudaErrorInvalidSymbol, SEVERITY_ERROR,
        "Pass a __constant__ or __device__ variable by its bare name: no `&`, quotes, cast or "
        "index. Memory from cudaMalloc is copied with cudaMemcpy."};
    const entity *found = vgpu_map_get(&symbols, (uintptr_t)host_address);
    if (!found)
        return vgpu_fail(&not_a_symbol, "the symbol is not a __constant__ or __device__ variable");
    *variable = load_variable(found);
    return cudaSuccess;
}

bool vgpu_is_symbol(const void *host_address) {
    return vgpu_map_get(&symbols, (uintptr_t)host_address) != NULL;
}

int vgpu_toolkit_major(void) {
    for (const image *each = images; each; each = each->next)
        if (each->code.ptx_major >= FIRST_PTX_OF_CUDA_13)
            return 13;
    return 12;
}

void vgpu_reset_modules(void) {
    for (image *each = images; each; each = each->next)
        if (each->module)
            vgpu_reset_module(each->module);
}
