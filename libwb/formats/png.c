// PNG, through libpng's full interface: the simplified one would apply gamma to 16-bit samples.
#include "libwb/formats/formats.h"
#include "libwb/formats/levels.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { BEST_COMPRESSION = 1032 }; // deflate's bound

typedef struct {
    wb_source *source;
    const char *at;
    unsigned char *samples;
} reader;

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static void fail_reading(png_structp png, png_const_charp message) {
    wb_source_fail(png_get_error_ptr(png), NULL, "it is not a readable PNG: %s", message);
    png_longjmp(png, 1);
}

static void take_bytes(png_structp png, png_bytep bytes, size_t size) {
    reader *in = png_get_io_ptr(png);
    if (size > (size_t)(in->source->end - in->at))
        png_error(png, "the file is truncated");
    memcpy(bytes, in->at, size);
    in->at += size;
}

static void read_header(png_structp png, png_infop info, const wb_source *source) {
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // skip all metadata
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION // a mutated chunk would never pass its checksum
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
#endif
    png_read_info(png, info);
    size_t most = (size_t)(source->end - source->begin) * BEST_COMPRESSION;
    if (png_get_rowbytes(png, info) > most / png_get_image_height(png, info))
        png_error(png, "the file is too short for the size in its header");
    png_set_expand(png);
}

static bool decode(png_structp png, png_infop info, reader *in, wb_array *image) {
    read_header(png, info, in->source);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    *image = wb_picture(WB_FLOAT32, NULL, png_get_image_height(png, info),
                        png_get_image_width(png, info), png_get_channels(png, info));
    if (!wb_source_allocate(in->source, image))
        return false;
    size_t row_size = png_get_rowbytes(png, info);
    if (!(in->samples = calloc(image->rows, row_size)))
        png_error(png, "out of memory");
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < image->rows; row++)
            png_read_row(png, in->samples + row * row_size, NULL);
    png_read_end(png, NULL);
    unsigned maximum = png_get_bit_depth(png, info) == 16 ? 65535 : 255;
    for (size_t i = 0, count = wb_array_count(image); i < count; i++)
        ((float *)image->data)[i] = wb_sample_value(wb_sample_at(in->samples, i, maximum), maximum);
    return true;
}

static bool try_decode(png_structp png, png_infop info, reader *in, wb_array *image) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, in, take_bytes);
    return decode(png, info, in, image);
}

bool wb_parse_png(wb_source *source, wb_array *image) {
    reader in = {source, source->begin, NULL};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, source, fail_reading, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool decoded = info ? try_decode(png, info, &in, image)
                        : wb_source_fail(source, NULL, "there is no memory to read it");
    png_destroy_read_struct(&png, &info, NULL);
    free(in.samples);
    return decoded;
}

static void fail_writing(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static void give_bytes(png_structp png, png_bytep bytes, size_t size) {
    wb_sink_write(png_get_io_ptr(png), bytes, size);
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void encode(png_structp png, png_infop info, const wb_array *image, unsigned char *samples) {
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    unsigned maximum = wb_sample_maximum(image);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_IHDR(png, info, image->columns, image->rows, 8 * (int)wb_sample_size(maximum),
                 colours[image->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (size_t row = 0, width = image->columns * image->channels; row < image->rows; row++) {
        wb_samples_encode(image, row * width, width, maximum, samples);
        png_write_row(png, samples);
    }
    png_write_end(png, NULL);
}

static bool try_encode(png_structp png, png_infop info, const wb_array *image,
                       unsigned char *samples) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    encode(png, info, image, samples);
    return true;
}

void wb_emit_png(wb_sink *sink, const wb_array *image) {
    unsigned char *samples = malloc(2 * image->columns * image->channels);
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail_writing, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, sink, give_bytes, flush_nothing);
    if (!samples || !info || !try_encode(png, info, image, samples))
        sink->failure = ENOMEM;
    png_destroy_write_struct(&png, &info);
    free(samples);
}
