// cuRAND's generators for device memory. Numbers are made when the call is, since a generator's
// calls count in that order whatever their streams, and they reach memory in stream order.
#include "device/commands.h"
#include "device/endings.h"
#include "device/libraries/call.h"
#include "device/pointers.h"

static const vgpu_library_advice ADVICE = {
    .wrong_memory =
        "A generator from curandCreateGenerator writes to device memory: pass a pointer "
        "from cudaMalloc, or use curandCreateGeneratorHost.",
    .overrun = "Nothing was generated. The count is of values, not bytes, and a double takes 8."};

typedef struct {
    vgpu_work work;
    vgpu_range output;
    size_t value_size;
    void *values; // NULL if they would not have fitted
} delivery;

static vgpu_turn deliver(vgpu_device *device, vgpu_work *work) {
    const delivery *numbers = (delivery *)work;
    const vgpu_range output = numbers->output;
    vgpu_library_call call = vgpu_begin_library_call(device, work, &ADVICE);
    void *bytes = vgpu_use_buffer(&call, "the output", (vgpu_box){output.address, output.size, 1},
                                  (vgpu_box_size){output.size, 1, 1}, numbers->value_size, WRITTEN);
    if (bytes && numbers->values)
        memcpy(bytes, numbers->values, output.size);
    vgpu_end_library_call(&call, 0);
    return WORK_FINISHED;
}

static void free_values(vgpu_device *device, vgpu_work *work) {
    (void)device;
    free(((delivery *)work)->values);
}

static const vgpu_work_kind DELIVERY = {.run = deliver, .clean_up = free_values};

static cudaError_t generate(vgpu_device *device, const vgpu_command *command,
                            vgpu_generator *generator) {
    const vgpu_random_arguments *arguments = &command->random;
    delivery numbers = {{.kind = &DELIVERY},
                        {arguments->output, 0},
                        vgpu_random_value_size(arguments->operation),
                        NULL};
    if (__builtin_mul_overflow(arguments->count, numbers.value_size, &numbers.output.size))
        numbers.output.size = UINT64_MAX;
    vgpu_stream *stream;
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    const vgpu_region *region = vgpu_region_of(device, arguments->output);
    if (!arguments->count ||
        (region && vgpu_region_holds(region, arguments->output, numbers.output.size))) {
        numbers.values = vgpu_needed(calloc(arguments->count + 1, numbers.value_size));
        device->reply.values[0] = vgpu_call_generator(generator, arguments, numbers.values);
    }
    if (!arguments->count || device->reply.values[0] != RANDOM_SUCCESS) {
        free(numbers.values);
        return cudaSuccess;
    }
    generator->has_generated = true;
    delivery *queued = vgpu_clone(&numbers, sizeof numbers);
    vgpu_enqueue(device, stream, &queued->work, NULL);
    // At once if it can, so that a loop of calls does not pile up their numbers.
    vgpu_run_work(device, RUN_ALL);
    return cudaSuccess;
}

// These calls start a host generator afresh. What an MTGP32 generator gives after them on a card is
// another sequence, which is not documented.
static bool restarts_used_mtgp32(const vgpu_generator *generator, vgpu_random_operation operation) {
    enum { CURAND_RNG_PSEUDO_MTGP32 = 141 };
    return generator->type == CURAND_RNG_PSEUDO_MTGP32 && generator->has_generated &&
           (operation == RANDOM_SET_SEED || operation == RANDOM_SET_ORDERING ||
            operation == RANDOM_PREPARE);
}

cudaError_t vgpu_do_random(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_random_arguments *arguments = &command->random;
    WELL_FORMED(arguments->operation < RANDOM_OPERATIONS);
    vgpu_generator *generator = vgpu_find_handle(device, HANDLE_GENERATOR, arguments->handle);
    if (!generator)
        return cudaErrorInvalidResourceHandle;
    if (!generator->library)
        generator->library = vgpu_load_curand();
    if (!generator->library)
        return vgpu_stop_unsupported(device, VGPU_WITHOUT_CURAND);
    if (vgpu_random_value_size(arguments->operation))
        return generate(device, command, generator);
    if (restarts_used_mtgp32(generator, arguments->operation))
        return vgpu_stop_unsupported(device, "restarting an MTGP32 generator that has been used");
    device->reply.values[0] = vgpu_call_generator(generator, arguments, NULL);
    return cudaSuccess;
}
