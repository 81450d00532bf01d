// malloc, free and assert in kernels, and the way to the device runtime.
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "exec/access.h"
#include "exec/ops/special.h"

void vgpu_read_call_argument(const vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                             uint32_t number, void *into, size_t size) {
    memset(into, 0, size);
    if (number >= call->call->argument_count)
        return;
    const vgpu_extent argument = call->call->arguments[number];
    memcpy(into, vgpu_frame_bytes(warp, lane) + argument.offset, MIN(size, argument.size));
}

uint64_t vgpu_call_argument(const vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                            uint32_t number) {
    uint64_t value;
    vgpu_read_call_argument(warp, call, lane, number, &value, sizeof value);
    return value;
}

void vgpu_set_call_result(vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                          uint64_t value) {
    vgpu_extent result = call->call->result;
    if (result.size)
        write_element(vgpu_frame_bytes(warp, lane) + result.offset, result.size, value);
}

char *vgpu_device_string(const vgpu_warp *warp, uint32_t lane, uint64_t address) {
    size_t length = 0;
    const uint8_t *last;
    while ((last = vgpu_bytes_at(warp, lane, address + length, 1)) && *last)
        length++;
    const uint8_t *start = vgpu_bytes_at(warp, lane, address, length + 1);
    return vgpu_needed(start ? strndup((const char *)start, length) : strdup("(null)"));
}

uint64_t vgpu_take_from_heap(vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                             uint64_t size) {
    vgpu_gpu *gpu = gpu_of(warp);
    warp->block->launch->effects++;
    bool fits = size <= gpu->limits.heap_bytes &&
                gpu->memory.heap_bytes[gpu->ordinal] <= gpu->limits.heap_bytes - size;
    const vgpu_region *region =
        fits ? vgpu_allocate(gpu, REGION_HEAP, size, vgpu_place_of(warp, lane, call)) : NULL;
    return region ? region->address : 0;
}

bool vgpu_return_to_heap(vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                         uint64_t address) {
    vgpu_region *region = vgpu_region_near(gpu_of(warp), address);
    if (region && region->kind == REGION_HEAP && region->bytes && region->address == address) {
        warp->block->launch->effects++;
        vgpu_release(gpu_of(warp), region, vgpu_place_of(warp, lane, call));
        return true;
    }
    if (address)
        vgpu_on_stray(&(vgpu_stray){STRAY_FREE, warp, call, lane, address, region});
    return !address;
}

static void device_malloc(vgpu_warp *warp, const vgpu_instruction *call, uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        const uint64_t size = vgpu_call_argument(warp, call, lane, 0);
        vgpu_set_call_result(warp, call, lane, vgpu_take_from_heap(warp, call, lane, size));
    }
}

static void device_free(vgpu_warp *warp, const vgpu_instruction *call, uint32_t mask) {
    FOR_EACH_LANE (lane, mask)
        vgpu_return_to_heap(warp, call, lane, vgpu_call_argument(warp, call, lane, 0));
}

void vgpu_call_device_runtime(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    vgpu_gpu *gpu = gpu_of(warp);
    warp->block->launch->effects++;
    FOR_EACH_LANE (lane, mask) {
        if (gpu->hooks.device_runtime &&
            gpu->hooks.device_runtime(gpu->hooks.context, warp, instruction, lane))
            continue;
        vgpu_set_unsupported_feature(gpu, "a kernel's call of cuda",
                                     instruction->call->runtime_function);
        vgpu_stop(warp, VGPU_UNSUPPORTED);
    }
}

static void fail_assertion(vgpu_warp *warp, const vgpu_instruction *call, uint32_t mask) {
    enum { CONDITION, FILE_NAME, LINE, FUNCTION };
    const uint32_t *grid = warp->block->launch->request.grid;
    const uint32_t *shape = warp->block->launch->request.block;
    const uint64_t block = warp->block->index;
    char *text;
    size_t length;
    FILE *stream = vgpu_needed(open_memstream(&text, &length));
    FOR_EACH_LANE (lane, mask) {
        uint32_t thread = warp->index * LANES + lane;
        char *file =
            vgpu_device_string(warp, lane, vgpu_call_argument(warp, call, lane, FILE_NAME));
        char *function =
            vgpu_device_string(warp, lane, vgpu_call_argument(warp, call, lane, FUNCTION));
        char *condition =
            vgpu_device_string(warp, lane, vgpu_call_argument(warp, call, lane, CONDITION));
        fprintf(stream, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                file, (uint32_t)vgpu_call_argument(warp, call, lane, LINE), function,
                coordinate(block, grid, 0), coordinate(block, grid, 1), coordinate(block, grid, 2),
                coordinate(thread, shape, 0), coordinate(thread, shape, 1),
                coordinate(thread, shape, 2), condition);
        free(file);
        free(function);
        free(condition);
    }
    fclose(stream);
    gpu_of(warp)->hooks.print(gpu_of(warp)->hooks.context, true, text, length);
    free(text);
    vgpu_note_place(warp, call, mask);
    vgpu_stop(warp, VGPU_ASSERTION_FAILED);
}

vgpu_handler *vgpu_builtin(const char *name) {
    static const struct {
        const char *name;
        vgpu_handler *run;
    } BUILTINS[] = {{"vprintf", vgpu_device_printf},
                    {"malloc", device_malloc},
                    {"free", device_free},
                    {"__assertfail", fail_assertion},
                    {"__cxa_pure_virtual", vgpu_trap}};
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (!strcmp(name, BUILTINS[i].name))
            return BUILTINS[i].run;
    return NULL;
}
