#include "judge/pictures.h"

#include "support/text.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 256 };

typedef struct {
    unsigned char red, green, blue;
} Colour;

static const Colour RIGHT = {150, 214, 170}, WRONG = {214, 45, 60}, WRONG_ZERO = {240, 160, 40},
                    UNUSED = {255, 255, 255};

// Each pixel stands for a block of cells. The sides shrink apart, so that a thin shape stays
// visible.
typedef struct {
    size_t rows, columns;
    size_t rows_per_pixel, columns_per_pixel;
    size_t height, width;
    Colour pixels[LONGEST_SIDE * LONGEST_SIDE];
} Canvas;

// The pictures drawn so far, and where they are kept.
typedef struct {
    Pictures list;
    Arena *arena;
} Gallery;

static size_t divide_up(size_t a, size_t b) {
    return (a + b - 1) / b;
}

static Canvas *canvas_for(size_t rows, size_t columns) {
    Canvas *canvas = allocated(calloc(1, sizeof *canvas));
    canvas->rows = rows;
    canvas->columns = columns;
    canvas->rows_per_pixel = divide_up(rows, LONGEST_SIDE);
    canvas->columns_per_pixel = divide_up(columns, LONGEST_SIDE);
    canvas->height = divide_up(rows, canvas->rows_per_pixel);
    canvas->width = divide_up(columns, canvas->columns_per_pixel);
    return canvas;
}

static Colour *pixel_of(Canvas *canvas, size_t cell) {
    size_t y = cell / canvas->columns / canvas->rows_per_pixel;
    return &canvas->pixels[y * canvas->width + cell % canvas->columns / canvas->columns_per_pixel];
}

static char *base64(const unsigned char *bytes, size_t size) {
    const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = allocated(calloc(4 * divide_up(size, 3) + 1, 1)), *end = text;
    for (size_t i = 0; i < size; i += 3) {
        unsigned group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < size ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            *end++ = i + k <= size ? digits[group >> (18 - 6 * k) & 63] : '=';
    }
    return text;
}

static void add_picture(Gallery *gallery, const Canvas *canvas, const char *name,
                        const char *caption) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = canvas->width,
                       .height = canvas->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    OWNED unsigned char *bytes = allocated(malloc(size));
    if (!png_image_write_to_memory(&image, bytes, &size, false, canvas->pixels, 0, NULL))
        return;
    OWNED char *encoded = base64(bytes, size);
    Arena *arena = gallery->arena;
    *LIST_ADD(arena, gallery->list) = (Picture){.name = name,
                                                .caption = arena_copy(arena, caption),
                                                .width = canvas->columns,
                                                .height = canvas->rows,
                                                .png = arena_copy(arena, encoded)};
}

static double levels_at(const wb_array *array, wb_content content, size_t index) {
    return fmin(fmax(wb_array_at(array, index) * (content == WB_VOLUME ? 1 : 255), 0), 255);
}

// Anything but a colour picture shows its middle channel.
static Colour colour_at(const wb_array *image, wb_content content, size_t cell) {
    size_t first = cell * image->channels;
    if (content != WB_VOLUME && (image->channels == 3 || image->channels == 4))
        return (Colour){lround(levels_at(image, content, first)),
                        lround(levels_at(image, content, first + 1)),
                        lround(levels_at(image, content, first + 2))};
    unsigned char grey = lround(levels_at(image, content, first + image->channels / 2));
    return (Colour){grey, grey, grey};
}

static void draw_image(Gallery *gallery, const wb_array *image, wb_content content,
                       const char *name) {
    if (!wb_array_count(image))
        return;
    OWNED Canvas *canvas = canvas_for(image->rows, image->columns);
    for (size_t row = 0; row < image->rows; row += canvas->rows_per_pixel)
        for (size_t column = 0; column < image->columns; column += canvas->columns_per_pixel)
            *pixel_of(canvas, row * image->columns + column) =
                colour_at(image, content, row * image->columns + column);
    OWNED char *caption = text_format("%zu x %zu%s", image->columns, image->rows,
                                      content == WB_VOLUME ? ", middle slice" : "");
    add_picture(gallery, canvas, name, caption);
}

// A pixel shows the worst of its values, so that no wrong one is lost in shrinking.
static void draw_difference(Gallery *gallery, const wb_comparison *comparison) {
    const wb_array *expected = comparison->expected;
    OWNED Canvas *canvas = canvas_for(expected->rows, expected->columns);
    for (size_t i = 0; i < comparison->count; i++) {
        if (comparison->outcome == WB_MATCH || !wb_value_differs(comparison, i))
            continue;
        double levels = fabs(levels_at(expected, expected->content, i) -
                             levels_at(comparison->answer, expected->content, i));
        Colour *pixel = pixel_of(canvas, i / expected->channels);
        unsigned char heat =
            lround(fmin(255, 60 + 195 * levels / fmax(comparison->worst_error, 1)));
        if (heat > pixel->green)
            *pixel = (Colour){255, heat, 40};
    }
    add_picture(gallery, canvas, "Difference",
                comparison->outcome == WB_MATCH ? "none beyond the tolerance"
                                                : "black is right, red is wrong, yellow is worst");
}

// A vector is wrapped at a power of two, which lines up what each block did.
static void draw_map(Gallery *gallery, const wb_comparison *comparison) {
    size_t columns = comparison->count / comparison->expected->rows;
    bool wrapped = columns == 1 || columns == comparison->count;
    if (wrapped)
        for (columns = 16; columns * columns < comparison->count;)
            columns *= 2;
    OWNED Canvas *canvas = canvas_for(divide_up(comparison->count, columns), columns);
    for (size_t i = 0; i < COUNT_OF(canvas->pixels); i++)
        canvas->pixels[i] = UNUSED;
    for (size_t i = 0; i < comparison->count; i++) {
        Colour *pixel = pixel_of(canvas, i);
        if (wb_value_differs(comparison, i))
            *pixel = wb_array_at(comparison->answer, i) == 0 ? WRONG_ZERO : WRONG;
        else if (memcmp(pixel, &UNUSED, sizeof *pixel) == 0)
            *pixel = RIGHT;
    }
    OWNED char *shape = wrapped ? text_format("%zu values to a row", columns)
                                : text_format("%zu rows, %zu columns", canvas->rows, columns);
    OWNED char *caption =
        text_format("%s. Green is right, red is wrong, orange is wrong and 0", shape);
    add_picture(gallery, canvas, "Wrong cells", caption);
}

Pictures pictures_draw(const wb_comparison *comparison, const wb_array *input, Arena *arena) {
    Gallery gallery = {.arena = arena};
    const wb_array *expected = comparison->expected;
    bool comparable = comparison->count > 0;
    if (expected->content == WB_NUMBERS) {
        if (comparable && comparison->outcome != WB_MATCH)
            draw_map(&gallery, comparison);
        return gallery.list;
    }
    if (input && input->content != WB_NUMBERS)
        draw_image(&gallery, input, input->content, "Input");
    draw_image(&gallery, expected, expected->content, "Expected");
    if (comparison->answer->rank == 3)
        draw_image(&gallery, comparison->answer, expected->content, "Actual");
    if (comparable)
        draw_difference(&gallery, comparison);
    return gallery.list;
}
