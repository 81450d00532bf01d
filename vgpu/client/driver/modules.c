#include "client/driver/modules.h"

#include "client/driver/jit.h"

static vgpu_map modules, functions; // by address

static cudaError_t check_module(const vgpu_loaded_module *module) {
    static const vgpu_failure stale = {cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
                                       "Check that loading it succeeded. It lasts until it is "
                                       "unloaded, or its context destroyed."};
    if (!vgpu_map_get(&modules, (uintptr_t)module))
        return vgpu_fail(&stale, "the module was never loaded");
    if (!module->binary)
        return vgpu_fail(&stale, "the module has been unloaded");
    return cudaSuccess;
}

cudaError_t vgpu_check_function(const void *handle, const vgpu_module_function **function) {
    static const vgpu_failure stale = {
        cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
        "Pass what cuModuleGetFunction gave, and check that it succeeded. A function lasts as long "
        "as its module, and runs only in the context that the module was loaded in."};
    const vgpu_module_function *found = *function = vgpu_map_get(&functions, (uintptr_t)handle);
    if (!found)
        return vgpu_is_host_kernel(handle) ? cudaSuccess
                                           : vgpu_fail(&stale, "the handle is not a function's");
    if (!found->module->binary)
        return vgpu_fail(&stale, "the module of `%s` has been unloaded", found->name);
    if (found->module->context && found->module->context != vgpu_current_context())
        return vgpu_fail(&stale, "`%s` belongs to another context", found->name);
    return cudaSuccess;
}

// The device keeps its copy, since queued launches may still need it.
static cudaError_t unload(uint64_t handle) {
    vgpu_loaded_module *module = (vgpu_loaded_module *)handle;
    TRY(check_module(module));
    vgpu_disown(handle);
    __cudaUnregisterFatBinary(module->binary);
    module->binary = NULL;
    return cudaSuccess;
}

static cudaError_t assemble(vgpu_fatbin *code, vgpu_jit_options options) {
    vgpu_link_job job = {.options = options};
    vgpu_bytes cubin = {0};
    const cudaError_t status = THEN(vgpu_add_to_link(&job, code->ptx, "module"),
                                    vgpu_complete_link(&job, cudaErrorInvalidPtx, &cubin));
    vgpu_end_link(&job);
    code->cubin = cubin.bytes;
    code->cubin_size = cubin.size;
    if (status != cudaSuccess)
        vgpu_free_fatbin(code);
    return status;
}

static cudaError_t load(vgpu_loaded_module **loaded, const void *image, size_t size,
                        vgpu_jit_options options, vgpu_context *context) {
    REQUIRE(loaded != NULL);
    TRY(vgpu_check_jit_options(options));
    vgpu_fatbin code;
    bool was_assembled;
    TRY(vgpu_read_image(image, size, &code, &was_assembled));
    if (!was_assembled)
        TRY(assemble(&code, options));
    vgpu_finish_logs(options);
    *loaded = NEW(vgpu_loaded_module, vgpu_register_code(code), .context = context);
    vgpu_map_put(&modules, (uintptr_t)*loaded, *loaded);
    if (context)
        vgpu_own((uintptr_t)*loaded, unload);
    return cudaSuccess;
}

static cudaError_t load_file(vgpu_loaded_module **loaded, const char *path,
                             vgpu_jit_options options, vgpu_context *context) {
    vgpu_bytes file;
    TRY(vgpu_read_image_file(path, &file));
    const cudaError_t status = load(loaded, file.bytes, file.size, options, context);
    free(file.bytes);
    return status;
}

static cudaError_t get_function(vgpu_module_function **found, vgpu_loaded_module *module,
                                const char *name) {
    static const vgpu_failure absent = {
        cudaErrorSymbolNotFound, SEVERITY_ERROR,
        "C++ mangles a kernel's name. Declare it `extern \"C\" __global__`, or ask "
        "nvrtcGetLoweredName for the name."};
    REQUIRE(found != NULL && name != NULL);
    TRY(check_module(module));
    vgpu_module_function *function = module->functions;
    while (function && strcmp(function->name, name) != 0)
        function = function->next;
    if (!function) {
        if (!vgpu_has_kernel(module->binary, name))
            return vgpu_fail(&absent, "the module has no kernel `%s`", name);
        function = module->functions =
            NEW(vgpu_module_function, module->functions, module, vgpu_needed(strdup(name)));
        __cudaRegisterFunction(module->binary, function, NULL, function->name);
        vgpu_map_put(&functions, (uintptr_t)function, function);
    }
    *found = function;
    return cudaSuccess;
}

// Programs look for variables that only some of their modules have.
static cudaError_t get_global(uint64_t *address, size_t *size, const vgpu_loaded_module *module,
                              const char *name) {
    static const vgpu_failure absent = {
        cudaErrorSymbolNotFound, SEVERITY_WARNING,
        "Name a __device__ or __constant__ variable. In a namespace, its name is mangled."};
    REQUIRE(name != NULL && (address != NULL || size != NULL));
    TRY(check_module(module));
    const vgpu_range variable = vgpu_find_named_variable(module->binary, name);
    if (!variable.address)
        return vgpu_fail(&absent, "the module has no variable `%s`", name);
    if (address)
        *address = variable.address;
    if (size)
        *size = variable.size;
    return cudaSuccess;
}

#define NO_OPTIONS ((vgpu_jit_options){0})

DRIVER_CALL(cuModuleLoad, NEEDS_CONTEXT, (vgpu_loaded_module * *loaded, const char *path),
            load_file(loaded, path, NO_OPTIONS, vgpu_current_context()))
DRIVER_CALL(cuModuleLoadData, NEEDS_CONTEXT, (vgpu_loaded_module * *loaded, const void *image),
            load(loaded, image, UNKNOWN_SIZE, NO_OPTIONS, vgpu_current_context()))
DRIVER_CALL(cuModuleLoadFatBinary, NEEDS_CONTEXT, (vgpu_loaded_module * *loaded, const void *image),
            load(loaded, image, UNKNOWN_SIZE, NO_OPTIONS, vgpu_current_context()))
DRIVER_CALL(cuModuleLoadDataEx, NEEDS_CONTEXT,
            (vgpu_loaded_module * *loaded, const void *image, unsigned count, CUjit_option *names,
             void **values),
            load(loaded, image, UNKNOWN_SIZE, (vgpu_jit_options){count, names, values},
                 vgpu_current_context()))
DRIVER_CALL(cuModuleUnload, NEEDS_INIT, (uint64_t module),
            THEN(vgpu_device_health(), unload(module)))
DRIVER_CALL(cuModuleGetFunction, NEEDS_CONTEXT,
            (vgpu_module_function * *found, vgpu_loaded_module *module, const char *name),
            get_function(found, module, name))
DRIVER_CALL(cuModuleGetGlobal_v2, NEEDS_CONTEXT,
            (uint64_t * address, size_t *size, vgpu_loaded_module *module, const char *name),
            get_global(address, size, module, name))
DRIVER_CALL(cuModuleGetLoadingMode, NEEDS_INIT, (int *mode), GIVE(mode, CU_MODULE_LAZY_LOADING))

// The runtime has these calls too, since CUDA 12.8. A library's own options only tune its loading.
#define LIBRARY_CALL(driver_name, runtime_name, parameters, work)                                  \
    DRIVER_CALL(driver_name, NEEDS_INIT, parameters, work)                                         \
    cudaError_t vgpu_##runtime_name parameters __asm__(#runtime_name);                             \
    cudaError_t vgpu_##runtime_name parameters {                                                   \
        CALL_NAMED(#runtime_name);                                                                 \
        TRY(vgpu_device_health());                                                                 \
        return work;                                                                               \
    }

LIBRARY_CALL(cuLibraryLoadData, cudaLibraryLoadData,
             (vgpu_loaded_module * *loaded, const void *image, CUjit_option *names, void **values,
              unsigned count),
             load(loaded, image, UNKNOWN_SIZE, (vgpu_jit_options){count, names, values}, NULL))
LIBRARY_CALL(cuLibraryLoadFromFile, cudaLibraryLoadFromFile,
             (vgpu_loaded_module * *loaded, const char *path, CUjit_option *names, void **values,
              unsigned count),
             load_file(loaded, path, (vgpu_jit_options){count, names, values}, NULL))
LIBRARY_CALL(cuLibraryUnload, cudaLibraryUnload, (uint64_t library), unload(library))
LIBRARY_CALL(cuLibraryGetKernel, cudaLibraryGetKernel,
             (vgpu_module_function * *found, vgpu_loaded_module *library, const char *name),
             get_function(found, library, name))
LIBRARY_CALL(cuLibraryGetGlobal, cudaLibraryGetGlobal,
             (uint64_t * address, size_t *size, vgpu_loaded_module *library, const char *name),
             get_global(address, size, library, name))
LIBRARY_CALL(cuLibraryGetManaged, cudaLibraryGetManaged,
             (uint64_t * address, size_t *size, vgpu_loaded_module *library, const char *name),
             get_global(address, size, library, name))
DRIVER_CALL(cuLibraryGetModule, NEEDS_CONTEXT,
            (vgpu_loaded_module * *module, vgpu_loaded_module *library),
            THEN(check_module(library), GIVE(module, library)))
