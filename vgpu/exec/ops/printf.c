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
    if (strchr("eEfFgGaA", letter)) {
        fprintf(buffer, specification, f64_of_bits(take_argument(arguments, 8)));
    } else if (letter == 's') {
        char *text =
            vgpu_device_string(arguments->warp, arguments->lane, take_argument(arguments, 8));
        fprintf(buffer, specification, text);
        free(text);
    } else if (letter == 'p' || strpbrk(specification, "lzjt")) {
        fprintf(buffer, specification, take_argument(arguments, 8));
    } else {
        fprintf(buffer, specification, (uint32_t)take_argument(arguments, 4));
    }
}

static size_t past_number(const char *format, size_t at) {
    return format[at] == '*' ? at + 1 : at + strspn(format + at, "0123456789");
}

// Up to its letter: %, flags, a width, a precision and a size. The C library is given nothing else,
// since it may take what it does not understand for another conversion.
static size_t specification_length(const char *format) {
    size_t at = past_number(format, 1 + strspn(format + 1, "#0- +"));
    if (format[at] == '.')
        at = past_number(format, at + 1);
    if (format[at] && strchr("hlzjt", format[at]))
        at += strchr("hl", format[at]) && format[at + 1] == format[at] ? 2 : 1;
    return at;
}

// Returns the rest of the format. What is no conversion is printed as it stands.
static const char *print_conversion(FILE *buffer, const char *format, argument_list *arguments) {
    const size_t length = specification_length(format);
    const char letter = format[length];
    if (length > LONGEST_SPECIFICATION || !letter || !strchr("cdiouxXpeEfFgGaAs", letter)) {
        fputc('%', buffer);
        return format + 1 + (format[1] == '%');
    }
    char specification[12 * LONGEST_SPECIFICATION], *end = specification;
    for (size_t i = 0; i <= length; i++) {
        if (format[i] == '*') {
            const int number = (int)take_argument(arguments, 4);
            if (number < 0 && format[i - 1] == '.')
                end--; // a negative precision counts as none
            else
                end += sprintf(end, "%d", number);
        } else if (!strchr("hlzjt", format[i]) || !strchr("cseEfFgGaA", letter)) {
            *end++ = format[i];
        }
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
        char *whole = vgpu_device_string(warp, lane, vgpu_call_argument(warp, call, lane, 0));
        const char *format = whole;
        argument_list arguments = {warp, lane, vgpu_call_argument(warp, call, lane, 1), 0};
        while (*format) {
            if (*format == '%')
                format = print_conversion(buffer, format, &arguments);
            else
                fputc(*format++, buffer);
        }
        free(whole);
        vgpu_set_call_result(warp, call, lane, arguments.taken);
    }
    if (ftell(buffer) > MOST_BUFFERED)
        vgpu_flush_device_output(gpu);
}
