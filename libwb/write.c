#include "libwb/files.h"
#include "libwb/formats/formats.h"

#include <string.h>

static const char *image_objection(wb_format format, const wb_array *array) {
    if (array->rank < 3)
        return "only an image can be saved in this format";
    if (wb_array_count(array) == 0)
        return "the image is empty";
    if (format == WB_FORMAT_PNG && (array->content == WB_VOLUME || array->channels > 4))
        return "PNG holds pictures of 1 to 4 channels; use .ppm or .npy";
    if (format == WB_FORMAT_NETPBM && array->content != WB_VOLUME && array->channels != 1 &&
        array->channels != 3)
        return "Netpbm holds pictures of 1 or 3 channels; use .png or .npy";
    return NULL;
}

const char *wb_format_objection(wb_format format, const wb_array *array) {
    if (format == WB_FORMAT_UNKNOWN)
        return "the extension must be " WB_EXTENSIONS;
    if (format == WB_FORMAT_NETPBM || format == WB_FORMAT_PNG)
        return image_objection(format, array);
    if ((format == WB_FORMAT_CSV || format == WB_FORMAT_TSV) && wb_array_count(array) == 0)
        return "a table cannot be empty; use .raw or .npy";
    return NULL;
}

static void emit(wb_sink *sink, wb_format format, const wb_array *array) {
    if (format == WB_FORMAT_TEXT && wb_element_size(array->element) == 1)
        wb_sink_write(sink, array->data, wb_array_count(array));
    else if (format == WB_FORMAT_CSV || format == WB_FORMAT_TSV)
        wb_emit_table(sink, array, format == WB_FORMAT_CSV ? ',' : '\t');
    else if (format == WB_FORMAT_NETPBM)
        wb_emit_netpbm(sink, array);
    else if (format == WB_FORMAT_PNG)
        wb_emit_png(sink, array);
    else if (format == WB_FORMAT_NPY)
        wb_emit_npy(sink, array);
    else
        wb_emit_raw(sink, array);
}

bool wb_write_as(const char *path, wb_format format, const wb_array *array, wb_error *error) {
    const char *cause = wb_format_objection(format, array);
    if (!cause) {
        wb_sink sink;
        wb_sink_open(&sink, path);
        if (!sink.failure)
            emit(&sink, format, array);
        int failure = wb_sink_close(&sink);
        cause = failure ? strerror(failure) : NULL;
    }
    return !cause || wb_error_set(error, "%s: cannot write it: %s", path, cause);
}

bool wb_write(const char *path, const wb_array *array, wb_error *error) {
    return wb_write_as(path, wb_format_of(path), array, error);
}
