#include "offload/layer/outputs.h"

#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUTS = 64, JUNK = 0xcb };

typedef struct {
    unsigned char *array;
    size_t bytes;
    int depth;
} Output;

static _Thread_local Output outputs[MOST_OUTPUTS];
static _Thread_local int count, depth;

void wb_outputs_open(void) {
    depth++;
}

void wb_outputs_add(void *array, size_t bytes) {
    if (array && count < MOST_OUTPUTS)
        outputs[count++] = (Output){array, bytes, depth};
}

void wb_outputs_close(void) {
    depth--;
    while (count > 0 && outputs[count - 1].depth > depth)
        count--;
}

// A child tries it, so that nothing else which the region writes has any effect.
static bool writes_most_of(const Output *output, void (*region)(void *), void *argument) {
    const pid_t child = fork();
    if (child == 0) {
        memset(output->array, JUNK, output->bytes);
        region(argument);
        size_t written = 0;
        for (size_t i = 0; i < output->bytes; i++)
            written += output->array[i] != JUNK;
        _exit(written > output->bytes / 2 ? 0 : 1);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

void wb_outputs_spoil(void (*region)(void *), void *argument) {
    for (int i = 0; i < count; i++)
        if (writes_most_of(&outputs[i], region, argument))
            memset(outputs[i].array, JUNK, outputs[i].bytes);
}
