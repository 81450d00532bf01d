#include "client/core/registry.h"

#include <sys/param.h>

#include "base/map.h"
#include "client/core/connection.h"
#include "client/core/fatbin.h"
#include "client/report/host_place.h"
#include "client/report/process.h"

// What __cudaRegisterFatBinary is given. After a device link, the PTX is in the parts.
typedef struct {
    int magic, version;
    const void *container;
    const void *const *parts;
} wrapper;

enum { DEVICE_LINKED = 2 };

typedef enum { KERNEL, VARIABLE, MANAGED_VARIABLE } entity_kind;

typedef struct entity {
    struct entity *next; // of its binary
    struct binary *binary;
    entity_kind kind;
    const char *name;
    const void *host_address; // for a managed variable, of the pointer by which the host uses it
    uint64_t managed_address; // once it is loaded
    // Each device has its own copy of a module, and so of all that is not managed.
    uint64_t addresses[VGPU_MOST_GPUS]; // of a variable, once it is loaded
    vgpu_host_kernel *kernels[VGPU_MOST_GPUS];
} entity;

// The handle that nvcc's code keeps for one file, or for the files of one device link.
typedef struct binary {
    entity *entities;
    wrapper given;
    vgpu_fatbin code;
    uint32_t modules[VGPU_MOST_GPUS]; // their numbers, once they are loaded
    uint32_t first_module;
} binary;

static vgpu_map loaded_kernels;   // of vgpu_host_kernel, by number
static vgpu_map kernels, symbols; // of entity, by host address
static int newest_architecture;

binary *__cudaRegisterFatBinary(const wrapper *given) {
    CALL();
    newest_architecture = MAX(newest_architecture, vgpu_newest_architecture(given->container));
    return NEW(binary, .given = *given);
}

int vgpu_newest_registered_architecture(void) {
    return newest_architecture;
}

void __cudaRegisterFatBinaryEnd(void) {}

static vgpu_map *map_for(const entity *listed) {
    return listed->kind == KERNEL ? &kernels : &symbols;
}

// The host knows a managed variable by its real address.
static uintptr_t key_of(const entity *listed) {
    return listed->kind == MANAGED_VARIABLE ? listed->managed_address
                                            : (uintptr_t)listed->host_address;
}

// A template may be instantiated, and registered, by several files. The first stands.
static void list_entity(entity *added) {
    if (!vgpu_map_get(map_for(added), key_of(added)))
        vgpu_map_put(map_for(added), key_of(added), added);
}

static void free_kernel(vgpu_host_kernel *kernel) {
    vgpu_map_remove(&loaded_kernels, kernel->number);
    free(kernel->parameter_sizes);
    free(kernel);
}

// At exit, or when a library is unloaded and another may come to have its addresses.
void __cudaUnregisterFatBinary(binary *removed) {
    CALL();
    for (entity *each = removed->entities, *next; each; each = next) {
        next = each->next;
        if (vgpu_map_get(map_for(each), key_of(each)) == each)
            vgpu_map_remove(map_for(each), key_of(each));
        for (int i = 0; i < VGPU_MOST_GPUS; i++)
            if (each->kernels[i])
                free_kernel(each->kernels[i]);
        free(each);
    }
    vgpu_free_fatbin(&removed->code);
    free(removed);
    vgpu_forget_code_addresses();
}

static void add_entity(binary *owner, entity_kind kind, const void *host_address,
                       const char *name) {
    CALL();
    owner->entities = NEW(entity, owner->entities, owner, kind, name, .host_address = host_address);
    if (kind != MANAGED_VARIABLE)
        list_entity(owner->entities);
}

void __cudaRegisterFunction(binary *owner, const void *host_address, const char *unused,
                            const char *name) {
    (void)unused;
    add_entity(owner, KERNEL, host_address, name);
}

void __cudaRegisterVar(binary *owner, const void *host_address, const char *unused,
                       const char *name) {
    (void)unused;
    add_entity(owner, VARIABLE, host_address, name);
}

void __cudaRegisterManagedVar(binary *owner, void **pointer, const char *unused, const char *name) {
    (void)unused;
    add_entity(owner, MANAGED_VARIABLE, pointer, name);
}

static void read_code(binary *owner) {
    const unsigned capability = vgpu_capability(vgpu_card());
    const wrapper *given = &owner->given;
    vgpu_fatbin *code = &owner->code;
    *code = given->version == DEVICE_LINKED
                ? vgpu_read_linked_fatbin(given->container, given->parts, capability)
                : vgpu_read_fatbin(given->container, capability);
    if (!code->ptx)
        vgpu_stop_for_rebuild(code->why_no_ptx);
}

// On the current device.
static uint32_t module_of(binary *owner) {
    uint32_t *module = &owner->modules[vgpu_current_device()];
    if (*module)
        return *module;
    if (!owner->code.ptx)
        read_code(owner);
    if (owner->code.ptx_length > VGPU_LARGEST_PAYLOAD)
        vgpu_stop_unsupported("more than 256 MB of PTX from one file or device link");
    vgpu_command command = vgpu_new_command(COMMAND_LOAD_MODULE);
    command.number = owner->first_module;
    command.payload_size = owner->code.ptx_length;
    *module = vgpu_exchange(&command, owner->code.ptx).values[0];
    if (!owner->first_module)
        owner->first_module = *module;
    return *module;
}

// Returns what the device knows it by, or 0. The reply's payload is still there afterwards.
static uint64_t try_to_look_up(const entity *wanted) {
    binary *owner = wanted->binary;
    const uint32_t module = module_of(owner);
    const bool is_kernel = wanted->kind == KERNEL;
    vgpu_command command =
        vgpu_new_command(is_kernel ? COMMAND_FIND_KERNEL : COMMAND_FIND_VARIABLE);
    command.lookup.module = module;
    command.lookup.registers = is_kernel ? vgpu_count_registers(&owner->code, wanted->name) : 0;
    command.payload_size = strlen(wanted->name) + 1;
    return vgpu_exchange(&command, wanted->name).values[0];
}

static uint64_t look_up(const entity *wanted) {
    const binary *owner = wanted->binary;
    const uint64_t found = try_to_look_up(wanted);
    if (found)
        return found;
    if (*owner->code.why_no_ptx)
        vgpu_stop_for_rebuild(owner->code.why_no_ptx);
    vgpu_stop_unsupported("a kernel or variable that is missing from the program's PTX");
}

// Runs before the host first uses a __managed__ variable.
char __cudaInitModule(binary *owner) {
    CALL();
    for (entity *each = owner->entities; each; each = each->next) {
        if (each->kind == MANAGED_VARIABLE && !each->managed_address) {
            each->managed_address = look_up(each);
            *(void **)each->host_address = (void *)each->managed_address;
            list_entity(each);
        }
    }
    return true;
}

static vgpu_host_kernel *load_kernel(const entity *wanted) {
    vgpu_host_kernel *kernel =
        NEW(vgpu_host_kernel, .number = look_up(wanted), .name = wanted->name);
    kernel->parameter_count = vgpu_link.payload_size / sizeof *kernel->parameter_sizes;
    if (kernel->parameter_count > 0)
        kernel->parameter_sizes = vgpu_clone(vgpu_link.payload, vgpu_link.payload_size);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        kernel->parameter_bytes += kernel->parameter_sizes[i];
    return kernel;
}

cudaError_t vgpu_find_host_kernel(const void *host_address, vgpu_host_kernel **kernel) {
    static const vgpu_failure not_a_kernel = {cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
                                              "Pass the name of a __global__ function."};
    entity *found = vgpu_map_get(&kernels, (uintptr_t)host_address);
    if (!found)
        return vgpu_fail(&not_a_kernel, "the function is not a kernel");
    vgpu_host_kernel **loaded = &found->kernels[vgpu_current_device()];
    if (!*loaded) {
        *loaded = load_kernel(found);
        vgpu_map_put(&loaded_kernels, (*loaded)->number, *loaded);
        (*loaded)->host_address = host_address;
    }
    *kernel = *loaded;
    return cudaSuccess;
}

const vgpu_host_kernel *vgpu_kernel_numbered(uint32_t number) {
    return vgpu_map_get(&loaded_kernels, number);
}

cudaError_t vgpu_locate_symbol(const void *host_address, vgpu_range bytes, vgpu_range *located) {
    static const vgpu_failure not_a_symbol = {
        cudaErrorInvalidSymbol, SEVERITY_ERROR,
        "Pass a __constant__ or __device__ variable by its bare name: no `&`, quotes, cast or "
        "index. Memory from cudaMalloc is copied with cudaMemcpy."};
    entity *found = vgpu_map_get(&symbols, (uintptr_t)host_address);
    if (!found)
        return vgpu_fail(&not_a_symbol, "the symbol is not a __constant__ or __device__ variable");
    uint64_t *address = &found->addresses[vgpu_current_device()];
    if (!*address)
        *address = look_up(found);
    vgpu_command command = vgpu_new_command(COMMAND_LOCATE_VARIABLE);
    command.variable.address = *address;
    command.variable.offset = bytes.address;
    command.variable.size = bytes.size;
    vgpu_reply reply = vgpu_ask(&command, NULL);
    *located = (vgpu_range){*address + bytes.address, reply.values[0]};
    return reply.status;
}

bool vgpu_is_host_kernel(const void *host_address) {
    return vgpu_map_get(&kernels, (uintptr_t)host_address) != NULL;
}

binary *vgpu_register_code(vgpu_fatbin code) {
    binary *added = NEW(binary, .code = code);
    module_of(added);
    return added;
}

bool vgpu_has_kernel(binary *owner, const char *name) {
    return try_to_look_up(&(entity){.binary = owner, .kind = KERNEL, .name = name}) != 0;
}

vgpu_range vgpu_find_named_variable(binary *owner, const char *name) {
    vgpu_command command = vgpu_new_command(COMMAND_LOCATE_VARIABLE);
    command.variable.address =
        try_to_look_up(&(entity){.binary = owner, .kind = VARIABLE, .name = name});
    if (!command.variable.address)
        return (vgpu_range){0};
    return (vgpu_range){command.variable.address, vgpu_ask(&command, NULL).values[0]};
}

uint64_t vgpu_if_symbol(uint64_t host_address) {
    return vgpu_map_get(&symbols, host_address) ? host_address : 0;
}
