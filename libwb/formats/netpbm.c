// Netpbm's P1 to P6, and the stencil lab's S6: "S6", WIDTH HEIGHT DEPTH, a maximum of 1, bytes.
#include "libwb/formats/formats.h"
#include "libwb/formats/levels.h"
#include "libwb/formats/number.h"

#include <string.h>

typedef struct {
    wb_source *source;
    const char *at;
    wb_array *image;
    bool bitmap, plain;
    unsigned maximum;
} reader;

static void skip_comments(reader *in) {
    const char *end = in->source->end;
    while ((in->at = wb_skip_space(in->at, end)) < end && *in->at == '#')
        in->at = wb_source_line_end(in->source, in->at);
}

static bool read_number(reader *in, const char *what, int64_t least, int64_t most, size_t *number) {
    skip_comments(in);
    const char *end = in->source->end;
    if (in->at == end)
        return wb_source_fail(in->source, end - 1, "the file is truncated: %s is missing", what);
    int64_t value;
    const char *stop = wb_parse_integer(in->at, end, &value);
    if (!stop || (stop < end && !wb_is_space(*stop) && *stop != '#') || value < least ||
        value > most)
        return wb_source_fail(in->source, in->at, "%s must be a whole number from %lld to %lld",
                              what, (long long)least, (long long)most);
    in->at = stop;
    *number = (size_t)value;
    return true;
}

static bool read_header(reader *in) {
    const char *magic = in->at;
    bool volume = wb_source_has(in->source, magic, "S6");
    if (!volume &&
        (in->source->end - magic < 2 || *magic != 'P' || magic[1] < '1' || magic[1] > '6'))
        return wb_source_fail(in->source, magic,
                              "it is not a Netpbm image, which starts with P1 to P6, or S6");
    int kind = (magic[1] - '1') % 3;
    in->bitmap = kind == 0;
    in->plain = magic[1] <= '3';
    in->at += 2;
    size_t width, height, channels = kind == 2 ? 3 : 1, maximum = 1;
    if (!read_number(in, "the width", 1, INT32_MAX, &width) ||
        !read_number(in, "the height", 1, INT32_MAX, &height) ||
        (volume && !read_number(in, "the depth", 1, INT32_MAX, &channels)) ||
        (!in->bitmap && !read_number(in, "the maximum value", 1, 65535, &maximum)))
        return false;
    in->maximum = (unsigned)maximum;
    *in->image = (volume && maximum == 1 ? wb_volume : wb_picture)(WB_FLOAT32, NULL, height, width,
                                                                   channels);
    return wb_array_count(in->image) <= WB_MAX_VALUES ||
           wb_source_fail(in->source, magic, "it is past the limit of %zu values", WB_MAX_VALUES);
}

static bool read_plain_sample(reader *in, size_t *sample) {
    skip_comments(in);
    if (!in->bitmap || in->at == in->source->end)
        return read_number(in, "a pixel's value", 0, in->maximum, sample);
    *sample = *in->at == '0'; // in a bitmap 1 is black, and needs no space after it
    in->at++;
    return *sample || in->at[-1] == '1' ||
           wb_source_fail(in->source, in->at - 1, "a bitmap's pixel must be 0 or 1");
}

static bool read_plain(reader *in) {
    size_t count = wb_array_count(in->image);
    if (count > (size_t)(in->source->end - in->at))
        return wb_source_fail(in->source, NULL, "the file is truncated: too short for %zu values",
                              count);
    if (!wb_source_allocate(in->source, in->image))
        return false;
    for (size_t i = 0, sample = 0; i < count; i++) {
        if (!read_plain_sample(in, &sample))
            return false;
        ((float *)in->image->data)[i] = wb_sample_value((unsigned)sample, in->maximum);
    }
    skip_comments(in);
    return in->at == in->source->end || *in->at == 'P' ||
           wb_source_fail(in->source, in->at, "there are more values than the header's %zu", count);
}

// Line ends and a further image may follow. Anything else means that the header's size is wrong,
// or that a transfer in text mode has put bytes among the pixels.
static bool ends_cleanly(const wb_source *source, const char *at) {
    at = wb_skip_space(at, source->end);
    return at == source->end || (source->end - at > 2 && *at == 'P' && wb_is_digit(at[1]));
}

static bool has_crlf_header(const reader *in) {
    return wb_source_has(in->source, in->at, "\r\n") &&
           memmem(in->source->begin, in->at - in->source->begin, "\r\n", 2);
}

// The format allows one byte between header and pixels. Editors leave more: blanks, a comment,
// CRLF. That is skipped only where enough bytes remain, since a pixel can look like any of them.
static const char *find_pixels(const reader *in, size_t size) {
    const char *at = in->at, *end = in->source->end,
               *pixels = at + (at < end) + has_crlf_header(in);
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    while (at < end && (*at == '#' || wb_is_line_end(*at))) {
        at = wb_source_line_end(in->source, at);
        at += wb_source_has(in->source, at, "\r\n") ? 2 : at < end;
        if ((size_t)(end - at) < size)
            break;
        pixels = at;
        if (*at != '#' || ends_cleanly(in->source, at + size))
            break;
    }
    return pixels;
}

// Some courses' files call themselves P6 and hold their pixels as text.
static bool is_plain_after_all(const reader *in) {
    size_t digits = 0;
    for (const char *at = in->at; at < in->source->end; at++) {
        if (!wb_is_digit(*at) && !wb_is_space(*at))
            return false;
        digits += wb_is_digit(*at) && !wb_is_digit(at[-1]);
    }
    return !in->bitmap && digits == wb_array_count(in->image);
}

static void decode_bitmap(const unsigned char *bits, wb_array *image) {
    float *value = image->data;
    for (size_t row = 0; row < image->rows; row++, bits += (image->columns + 7) / 8)
        for (size_t column = 0; column < image->columns; column++)
            *value++ = bits[column / 8] & 0x80 >> column % 8 ? 0 : 1;
}

static bool decode_samples(const reader *in, const unsigned char *samples) {
    float *values = in->image->data;
    for (size_t i = 0, count = wb_array_count(in->image); i < count; i++) {
        unsigned sample = wb_sample_at(samples, i, in->maximum);
        if (sample > in->maximum && in->image->content != WB_VOLUME)
            return wb_source_fail(in->source, NULL, "a pixel of %u is over the maximum of %u",
                                  sample, in->maximum);
        values[i] = wb_sample_value(sample, in->maximum);
    }
    return true;
}

static bool read_binary(reader *in) {
    wb_array *image = in->image;
    size_t size = in->bitmap ? (image->columns + 7) / 8 * image->rows
                             : wb_array_count(image) * wb_sample_size(in->maximum);
    const char *pixels = find_pixels(in, size);
    size_t present = in->source->end - pixels;
    bool one_spare = present == size + 1 && !has_crlf_header(in); // as in Coursera's files
    if (present < size || !(one_spare || ends_cleanly(in->source, pixels + size)))
        return is_plain_after_all(in)
                   ? read_plain(in)
                   : wb_source_fail(in->source, NULL,
                                    "the file is %s: the header promises %zu bytes of pixels, but "
                                    "it has %zu",
                                    present < size ? "truncated" : "too long", size, present);
    if (!wb_source_allocate(in->source, image))
        return false;
    if (!in->bitmap)
        return decode_samples(in, (const unsigned char *)pixels);
    decode_bitmap((const unsigned char *)pixels, image);
    return true;
}

bool wb_parse_netpbm(wb_source *source, wb_array *image) {
    reader in = {source, source->begin, image, false, false, 0};
    if (!wb_source_has(source, in.at, "P") && !wb_source_has(source, in.at, "S"))
        in.at = wb_source_text(source);
    if (!in.at)
        return false;
    skip_comments(&in);
    return read_header(&in) && (in.plain ? read_plain(&in) : read_binary(&in));
}

void wb_emit_netpbm(wb_sink *sink, const wb_array *image) {
    unsigned maximum = wb_sample_maximum(image);
    if (image->content == WB_VOLUME)
        wb_sink_printf(sink, "S6\n# wb\n%zu %zu %zu\n1\n", image->columns, image->rows,
                       image->channels);
    else
        wb_sink_printf(sink, "P%d\n# wb\n%zu %zu\n%u\n", image->channels == 1 ? 5 : 6,
                       image->columns, image->rows, maximum);
    unsigned char samples[4096];
    for (size_t done = 0, count = wb_array_count(image), piece; done < count; done += piece) {
        piece = count - done < sizeof samples / 2 ? count - done : sizeof samples / 2;
        wb_samples_encode(image, done, piece, maximum, samples);
        wb_sink_write(sink, samples, piece * wb_sample_size(maximum));
    }
}
