#include "judge/pictures.h"

#include "judge/values.h"
#include "support/text.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 256, MOST_FOOTPRINTS = 12 };

// The colours of a map differ in lightness, so that they can be told apart without their hues. In
// each list a later one covers an earlier one where a pixel stands for several values.
enum { UNUSED, RIGHT, WRONG_ZERO, WRONG };
static const PictureKey WRONG_CELL_KEYS[] = {[UNUSED] = {{255, 255, 255}},
                                             [RIGHT] = {{226, 230, 238}, "right"},
                                             [WRONG_ZERO] = {{240, 160, 40}, "wrong, and 0"},
                                             [WRONG] = {{62, 40, 140}, "wrong"}};
enum { UNTOUCHED = UNUSED + 1, BY_BLOCK, BY_WARP, BY_THREAD };
static const PictureKey TOUCH_KEYS[] = {[UNUSED] = {{255, 255, 255}},
                                        [UNTOUCHED] = {{236, 238, 243}, "untouched"},
                                        [BY_BLOCK] = {{168, 196, 240}, "its block"},
                                        [BY_WARP] = {{66, 118, 214}, "its warp"},
                                        [BY_THREAD] = {{60, 16, 8}, "the thread"}};

// Each pixel stands for a block of cells. The sides shrink apart, so that a thin shape stays
// visible.
typedef struct {
    size_t rows, columns;
    size_t rows_per_pixel, columns_per_pixel;
    size_t height, width;
    Colour pixels[LONGEST_SIDE * LONGEST_SIDE];
    unsigned char keys[LONGEST_SIDE * LONGEST_SIDE]; // of a map, from which its pixels are made
    bool is_wrapped;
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

// A line of values is wrapped at a power of two, which lines up what each block did.
static Canvas *canvas_for_shape(const DataShape *shape) {
    const size_t cells = shape->rows * shape->columns;
    if (shape->rank == 3 || (shape->rows > 1 && shape->columns > 1))
        return canvas_for(shape->rows, shape->columns);
    size_t columns = 16;
    while (columns * columns < cells)
        columns *= 2;
    Canvas *canvas = canvas_for(divide_up(cells, columns), columns);
    canvas->is_wrapped = true;
    return canvas;
}

static size_t pixel_of(const Canvas *canvas, size_t cell) {
    size_t y = cell / canvas->columns / canvas->rows_per_pixel;
    return y * canvas->width + cell % canvas->columns / canvas->columns_per_pixel;
}

static void mark_cell(Canvas *canvas, size_t cell, unsigned char key) {
    unsigned char *marked = &canvas->keys[pixel_of(canvas, cell)];
    if (key > *marked)
        *marked = key;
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

// `picture` has all but its size and its pixels.
static void add_picture(Gallery *gallery, const Canvas *canvas, Picture picture) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = canvas->width,
                       .height = canvas->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    OWNED unsigned char *bytes = allocated(malloc(size));
    if (!png_image_write_to_memory(&image, bytes, &size, false, canvas->pixels, 0, NULL))
        return;
    OWNED char *encoded = base64(bytes, size);
    picture.width = canvas->columns;
    picture.height = canvas->rows;
    picture.is_wrapped = canvas->is_wrapped;
    picture.png = arena_copy(gallery->arena, encoded);
    *LIST_ADD(gallery->arena, gallery->list) = picture;
}

static void add_map(Gallery *gallery, Canvas *canvas, Picture picture, const PictureKey *keys,
                    size_t key_count) {
    for (size_t i = 0; i < canvas->height * canvas->width; i++)
        canvas->pixels[i] = keys[canvas->keys[i]].colour;
    picture.keys = keys + UNUSED + 1;
    picture.key_count = key_count - 1;
    add_picture(gallery, canvas, picture);
}

static const char *describe_layout(const Canvas *canvas, Arena *arena) {
    if (canvas->is_wrapped)
        return arena_text(arena, "%zu values to a row", canvas->columns);
    return arena_text(arena, "%zu rows, %zu columns", canvas->rows, canvas->columns);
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
            canvas->pixels[pixel_of(canvas, row * image->columns + column)] =
                colour_at(image, content, row * image->columns + column);
    const char *caption = arena_text(gallery->arena, "%zu x %zu%s", image->columns, image->rows,
                                     content == WB_VOLUME ? ", middle slice" : "");
    add_picture(gallery, canvas,
                (Picture){.kind = PICTURE_IMAGE, .name = name, .caption = caption});
}

static void draw_wrong_cells(Gallery *gallery, const wb_comparison *comparison) {
    const DataShape shape = shape_of_array(comparison->expected, "");
    OWNED Canvas *canvas = canvas_for_shape(&shape);
    for (size_t i = 0; i < comparison->count; i++) {
        unsigned char key = RIGHT;
        if (wb_value_differs(comparison, i))
            key = wb_array_at(comparison->answer, i) == 0 ? WRONG_ZERO : WRONG;
        mark_cell(canvas, i / shape.channels, key);
    }
    add_map(gallery, canvas,
            (Picture){.kind = PICTURE_WRONG_CELLS,
                      .name = comparison->expected->content == WB_NUMBERS ? "Wrong cells"
                                                                          : "Difference",
                      .caption = describe_layout(canvas, gallery->arena)},
            WRONG_CELL_KEYS, COUNT_OF(WRONG_CELL_KEYS));
}

Pictures pictures_draw(const wb_comparison *comparison, const wb_array *input, Arena *arena) {
    Gallery gallery = {.arena = arena};
    const wb_array *expected = comparison->expected;
    if (expected->content != WB_NUMBERS) {
        if (input && input->content != WB_NUMBERS)
            draw_image(&gallery, input, input->content, "Input");
        draw_image(&gallery, expected, expected->content, "Expected");
        if (comparison->answer->rank == 3)
            draw_image(&gallery, comparison->answer, expected->content, "Actual");
    }
    if (comparison->count > 0 && comparison->outcome != WB_MATCH)
        draw_wrong_cells(&gallery, comparison);
    return gallery.list;
}

// PTX does not keep a shared array's declared shape. Tiles are square or padded by a few columns,
// so one is drawn as nearly square as its size allows.
static DataShape layout_of(const Element *element) {
    const DataShape *known = element_array_shape(element);
    const size_t count = divide_up(element->array->bytes, element->size);
    if (known)
        return *known;
    size_t columns = (size_t)ceil(sqrt((double)count));
    while (count % columns != 0)
        columns++;
    bool is_tile = strcmp(element->array->space, "shared") == 0 && columns * columns <= 2 * count;
    return is_tile ? (DataShape){NULL, 2, count / columns, columns, 1}
                   : (DataShape){NULL, 1, count, 1, 1};
}

static void mark_spans(Canvas *canvas, Spans spans, size_t cell_bytes, unsigned char key) {
    FOR_EACH (span, spans)
        for (size_t cell = span->start / cell_bytes;
             cell * cell_bytes < span->end && cell < canvas->rows * canvas->columns; cell++)
            mark_cell(canvas, cell, key);
}

static void draw_footprint(Gallery *gallery, const Footprint *footprint) {
    Arena *arena = gallery->arena;
    const DeviceArray *array = footprint->first.array;
    const DataShape shape = layout_of(&footprint->first);
    const size_t cell_bytes = footprint->first.size * shape.channels;
    OWNED Canvas *canvas = canvas_for_shape(&shape);
    for (size_t cell = 0; cell < shape.rows * shape.columns; cell++)
        mark_cell(canvas, cell, UNTOUCHED);
    mark_spans(canvas, footprint->block, cell_bytes, BY_BLOCK);
    mark_spans(canvas, footprint->warp, cell_bytes, BY_WARP);
    mark_spans(canvas, footprint->thread, cell_bytes, BY_THREAD);
    Picture picture = {
        .kind = PICTURE_FOOTPRINT,
        .name = arena_text(arena, "%s %s", footprint->writes ? "Stores to" : "Loads from",
                           array->name ?: "an array"),
        .caption = shape.name
                       ? arena_text(arena, "%s: %s", shape.name, describe_layout(canvas, arena))
                       : arena_text(arena, "%s memory, drawn %zu values to a row", array->space,
                                    canvas->columns),
    };
    add_map(gallery, canvas, picture, TOUCH_KEYS, COUNT_OF(TOUCH_KEYS));
}

Pictures pictures_of_trace(const Trace *trace, Arena *arena) {
    Gallery gallery = {.arena = arena};
    FOR_EACH (footprint, trace->footprints)
        if (gallery.list.count < MOST_FOOTPRINTS && footprint->first.array->bytes > 0)
            draw_footprint(&gallery, footprint);
    return gallery.list;
}
