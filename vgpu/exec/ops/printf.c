// printf in kernels. As on a GPU, the text waits in a buffer until the host synchronises.
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "exec/access.h"
#include "exec/ops/handlers.h"
#include "exec/ops/special.h"

enum { MOST_BUFFERED = 8 << 20, LONGEST_SPECIFICATION = 24 };

typedef struct {
    const vgpu_warp *warp;
    uint32_t lane;
    uint64_t address;
    uint32_t taken;
} argument_list;

bool vgpu_has_device_output(const vgpu_gpu *gpu) {
    return gpu->output.stream;
}

void vgpu_flush_device_output(vgpu_gpu *gpu) {
    if (!gpu->output.stream)
        return;
    fclose(gpu->output.stream);
    gpu->output.stream = NULL;
    gpu->hooks.print(gpu->hooks.context, false, gpu->output.text, gpu->output.length);
    free(gpu->output.text);
}

static uint64_t take_argument(argument_list *arguments, uint32_t size) {
    uint64_t address = vgpu_round_up(arguments->address, size);
    const uint8_t *bytes = vgpu_bytes_at(arguments->warp, arguments->lane, address, size);
    arguments->address = address + size;
    arguments->taken++;
    return bytes ? read_element(bytes, size) : 0;
}

// `specification` ends with its letter, and has no stars.
static void print_value(FILE *buffer, const char *specification, argument_list *arguments) {
    char letter = specification[strlen(specification) - 1];
    if (strchr("eEfFgGaA", letter))
        fprintf(buffer, specification, f64_of_bits(take_argument(arguments, 8)));
    else if (letter == 's')
        fprintf(buffer, specification,
                vgpu_device_string(arguments->warp, arguments->lane, take_argument(arguments, 8)));
    else if (letter == 'p' || strpbrk(specification, "lzjt"))
        fprintf(buffer, specification, take_argument(arguments, 8));
    else
        fprintf(buffer, specification, (uint32_t)take_argument(arguments, 4));
}

// Returns the rest of the format. What is no conversion is printed as it stands.
static const char *print_conversion(FILE *buffer, const char *format, argument_list *arguments) {
    size_t length = 1 + strspn(format + 1, "#0- +.*123456789");
    length += strspn(format + length, "hlzjt");
    char letter = format[length];
    if (length > LONGEST_SPECIFICATION || !letter || !strchr("cdiouxXpeEfFgGaAs", letter)) {
        fputc('%', buffer);
        return format + 1 + (format[1] == '%');
    }
    char specification[12 * LONGEST_SPECIFICATION], *end = specification;
    for (size_t i = 0; i <= length; i++) {
        if (format[i] == '*')
            end += sprintf(end, "%d", (int)take_argument(arguments, 4));
        else if (format[i] != 'l' || !strchr("cs", letter))
            *end++ = format[i];
    }
    *end = 0;
    print_value(buffer, specification, arguments);
    return format + length + 1;
}

void vgpu_device_printf(vgpu_warp *warp, const vgpu_instruction *call, uint32_t mask) {
    vgpu_gpu *gpu = gpu_of(warp);
    if (!gpu->output.stream)
        gpu->output.stream = vgpu_needed(open_memstream(&gpu->output.text, &gpu->output.length));
    FILE *buffer = gpu->output.stream;
    warp->block->launch->effects++;
    FOR_EACH_LANE (lane, mask) {
        const char *format =
            vgpu_device_string(warp, lane, vgpu_call_argument(warp, call, lane, 0));
        argument_list arguments = {warp, lane, vgpu_call_argument(warp, call, lane, 1), 0};
        while (*format) {
            if (*format == '%')
                format = print_conversion(buffer, format, &arguments);
            else
                fputc(*format++, buffer);
        }
        vgpu_set_call_result(warp, call, lane, arguments.taken);
    }
    if (ftell(buffer) > MOST_BUFFERED)
        vgpu_flush_device_output(gpu);
}
