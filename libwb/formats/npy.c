// NumPy's .npy: a magic string, a version, the length of a Python dict, that dict, the values.
#include "libwb/formats/formats.h"
#include "libwb/formats/number.h"

#include <stdio.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

// The first entry of each element type is the one that we write.
static const struct {
    const char *code;
    wb_element element;
} types[] = {{"f4", WB_FLOAT32}, {"f8", WB_FLOAT64}, {"i1", WB_INT8},  {"u1", WB_UINT8},
             {"i2", WB_INT16},   {"u2", WB_UINT16},  {"i4", WB_INT32}, {"u4", WB_UINT32},
             {"i8", WB_INT64},   {"u8", WB_INT64},   {"b1", WB_UINT8}};

typedef struct {
    const char *begin, *end;
    bool swapped, column_major, is_unsigned;
} header;

static bool find_header(const wb_source *source, header *dict) {
    const unsigned char *bytes = (const unsigned char *)source->begin;
    size_t size = source->end - source->begin;
    if (size < 12 || !wb_source_has(source, source->begin, MAGIC) || bytes[6] < 1 || bytes[6] > 3)
        return wb_source_fail(source, NULL, "it is not a .npy file of version 1, 2 or 3");
    size_t start = bytes[6] == 1 ? 10 : 12, length = 0;
    for (size_t i = start; i-- > 8;)
        length = length << 8 | bytes[i];
    if (length > size - start)
        return wb_source_fail(source, NULL, "the file is truncated inside its header");
    dict->begin = source->begin + start;
    dict->end = dict->begin + length;
    return true;
}

// Where the key's value starts, or the end of the dict.
static const char *value_of(const header *dict, const char *key) {
    const char *at = memmem(dict->begin, dict->end - dict->begin, key, strlen(key));
    at = at ? memchr(at, ':', dict->end - at) : NULL;
    return at ? wb_skip_space(at + 1, dict->end) : dict->end;
}

static bool read_type(const wb_source *source, header *dict, wb_array *array) {
    const char *at = value_of(dict, "descr"); // such as '<f4'
    bool simple = dict->end - at >= 5 && at[4] == at[0] && memchr("<>|=", at[1], 4);
    for (size_t i = 0; simple && i < sizeof types / sizeof *types; i++) {
        if (memcmp(at + 2, types[i].code, 2) != 0)
            continue;
        array->element = types[i].element;
        dict->swapped = (at[1] == '<' || at[1] == '>') && at[1] != NATIVE_ORDER;
        dict->is_unsigned = at[2] == 'u';
        return true;
    }
    return wb_source_fail(source, NULL, "its dtype must be float32, float64, an integer or bool");
}

static bool read_order(const wb_source *source, header *dict) {
    const char *at = value_of(dict, "fortran_order");
    dict->column_major = wb_source_has(source, at, "True");
    return dict->column_major || wb_source_has(source, at, "False") ||
           wb_source_fail(source, NULL, "its header has no fortran_order");
}

static bool read_shape(const wb_source *source, const header *dict, wb_array *array) {
    const char *at = value_of(dict, "shape"), *end = dict->end;
    size_t sizes[3] = {1, 1, 1};
    int rank = 0;
    if (at == end || *at++ != '(')
        return wb_source_fail(source, NULL, "its header has no shape");
    while ((at = wb_skip_space(at, end)) == end || *at != ')') {
        int64_t size;
        if (rank == 3 || !(at = wb_parse_integer(at, end, &size)) || size < 0 || size > INT32_MAX)
            return wb_source_fail(source, NULL, "its shape must be at most three sizes up to %d",
                                  INT32_MAX);
        sizes[rank++] = (size_t)size;
        at += at < end && *at == 'L'; // Python 2
        at = wb_skip_space(at, end);
        at += at < end && *at == ',';
    }
    *array = (wb_array){
        array->element, WB_NUMBERS, rank ? rank : 1, sizes[0], sizes[1], sizes[2], NULL, 0, false};
    return true;
}

static void reorder(const header *dict, wb_array *array) {
    size_t size = wb_element_size(array->element);
    char *to = array->data;
    for (size_t i = 0, count = wb_array_count(array); i < count; i++) {
        size_t channel = i % array->channels, column = i / array->channels % array->columns;
        size_t row = i / array->channels / array->columns;
        size_t from =
            dict->column_major ? (channel * array->columns + column) * array->rows + row : i;
        for (size_t byte = 0; byte < size; byte++)
            *to++ = dict->end[from * size + (dict->swapped ? size - 1 - byte : byte)];
    }
}

static bool check_sign(const wb_source *source, const wb_array *array) {
    for (size_t i = 0, count = wb_array_count(array); i < count; i++)
        if (wb_array_integer_at(array, i) < 0)
            return wb_source_fail(source, NULL, "value %zu is out of range for long long", i);
    return true;
}

bool wb_parse_npy(wb_source *source, wb_array *array) {
    header dict = {.begin = source->begin, .end = source->begin};
    if (!find_header(source, &dict) || !read_type(source, &dict, array) ||
        !read_order(source, &dict) || !read_shape(source, &dict, array))
        return false;
    size_t count = wb_array_count(array), size = wb_element_size(array->element);
    size_t present = source->end - dict.end;
    if (present % size != 0 || present / size != count)
        return wb_source_fail(source, NULL,
                              "the header promises %zu values, but the file has %zu%s", count,
                              present / size, present % size ? " and a part" : "");
    if (!wb_source_allocate(source, array))
        return false;
    if (dict.swapped || dict.column_major)
        reorder(&dict, array);
    else
        memcpy(array->data, dict.end, present);
    return !dict.is_unsigned || check_sign(source, array);
}

void wb_emit_npy(wb_sink *sink, const wb_array *array) {
    enum { DICT_SIZE = 128 - 10 }; // the values start at a multiple of 64 bytes
    size_t type = 0;
    while (types[type].element != array->element)
        type++;
    static const char *const shapes[] = {"(%zu,)", "(%zu, %zu)", "(%zu, %zu, %zu)"};
    char shape[40], dict[DICT_SIZE];
    snprintf(shape, sizeof shape, shapes[array->rank - 1], array->rows, array->columns,
             array->channels);
    snprintf(dict, sizeof dict, "{'descr': '%c%s', 'fortran_order': False, 'shape': %s, }",
             NATIVE_ORDER, types[type].code, shape);
    wb_sink_write(sink, MAGIC "\x01\x00", 8);
    wb_sink_write(sink, (char[]){DICT_SIZE, 0}, 2);
    wb_sink_printf(sink, "%-*s\n", DICT_SIZE - 1, dict);
    wb_sink_write(sink, array->data, wb_array_count(array) * wb_element_size(array->element));
}
