#include "judge/inputs.h"

#include "assignment/sizes.h"
#include "judge/values.h"
#include "support/files.h"

#include <math.h>
#include <string.h>

// The types in which a program may hold an input.
typedef enum { AS_FLOAT, AS_INT, AS_DOUBLE, AS_BYTE, HELD_TYPES } HeldType;
static const size_t SIZES[HELD_TYPES] = {sizeof(float), sizeof(int32_t), sizeof(double), 1};

static bool holds(const uint8_t *bytes, HeldType type, const wb_array *input, size_t index) {
    const double value = wb_array_at(input, index);
    union {
        float single;
        int32_t integer;
        double full;
    } held;
    memcpy(&held, bytes, SIZES[type]);
    if (type == AS_FLOAT) // the program may have rounded it by another way
        return fabs(held.single - value) <= 1e-6 * fabs(value);
    if (type == AS_INT)
        return held.integer == value;
    if (type == AS_DOUBLE)
        return held.full == value || held.full == (float)value;
    return *bytes == (input->content == WB_PICTURE ? round(255 * value) : value);
}

static bool lies_at(const HostCopy *upload, HeldType type, const wb_array *input, size_t first) {
    const size_t size = SIZES[type], count = upload->bytes / size;
    const size_t known = count < FINGERPRINT_BYTES / size ? count : FINGERPRINT_BYTES / size;
    for (size_t i = 0; i < known; i++)
        if (!holds(upload->head + i * size, type, input, first + i) ||
            !holds(upload->tail + i * size, type, input, first + count - known + i))
            return false;
    return true;
}

// A part of an input counts only if it is long enough not to be there by chance, and is there once.
static void look_in(HostCopy *upload, const wb_array *input, const DataShape *shape, bool whole) {
    const size_t total = wb_array_count(input);
    for (HeldType type = 0; type < HELD_TYPES && !upload->input; type++) {
        const size_t count = upload->bytes / SIZES[type];
        bool could_fit = whole ? count == total : count < total && upload->bytes >= 16;
        if (!could_fit || count == 0 || upload->bytes % SIZES[type] != 0)
            continue;
        size_t places = 0;
        for (size_t first = 0; first + count <= total && places < 2; first++) {
            if (lies_at(upload, type, input, first)) {
                upload->first = first;
                places++;
            }
        }
        if (places == 1) {
            upload->input = shape;
            upload->value_size = SIZES[type];
        }
    }
}

void inputs_recognise(Explanation *explanation, const Dataset *dataset, Arena *arena) {
    // Each search for a part reads a whole input, and an image sent row by row has many parts.
    enum { MOST_PARTS = 256 };
    wb_array inputs[MAX_INPUTS] = {0};
    const size_t count = explanation->upload_count > 0 ? dataset->inputs.count : 0;
    DataShape *shapes = arena_allocate(arena, (count + 1) * sizeof *shapes);
    for (size_t i = 0; i < count; i++) {
        const char *path = dataset->inputs.items[i];
        dataset_read_input(path, &inputs[i], &(Failure){0}); // it stays empty if that fails
        shapes[i] = shape_of_array(&inputs[i], arena_text(arena, "%s", path_name(path)));
    }
    for (size_t u = 0; u < explanation->upload_count; u++) {
        for (size_t i = 0; i < count; i++)
            look_in(&explanation->uploads[u], &inputs[i], &shapes[i], true);
        for (size_t i = 0; i < count && u < MOST_PARTS; i++)
            look_in(&explanation->uploads[u], &inputs[i], &shapes[i], false);
    }
    for (size_t i = 0; i < count; i++)
        wb_array_free(&inputs[i]);
}
