// Each format's parser and writer. A parser that fails may leave memory in the array to free.
#ifndef WB_LIBWB_FORMATS_FORMATS_H
#define WB_LIBWB_FORMATS_FORMATS_H

#include "libwb/formats/sink.h"
#include "libwb/formats/source.h"

// These read values as the array's element type.
bool wb_parse_raw(wb_source *source, wb_array *array);
bool wb_parse_table(wb_source *source, wb_array *array);
bool wb_parse_flag(wb_source *source, wb_array *array);

// These set it.
bool wb_parse_netpbm(wb_source *source, wb_array *image);
bool wb_parse_png(wb_source *source, wb_array *image);
bool wb_parse_npy(wb_source *source, wb_array *array);

void wb_emit_raw(wb_sink *sink, const wb_array *array);
void wb_emit_table(wb_sink *sink, const wb_array *array, char separator);
void wb_emit_netpbm(wb_sink *sink, const wb_array *image);
void wb_emit_png(wb_sink *sink, const wb_array *image);
void wb_emit_npy(wb_sink *sink, const wb_array *array);

#endif
