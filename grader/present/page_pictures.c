// The page's pictures, with axes where they map an array, and its tables of values.
#include "present/html.h"
#include "present/page_parts.h"

#include <math.h>
#include <string.h>

// Block edges closer together than this would hide the cells.
enum { MOST_EDGES = 64, MOST_TICKS = 4, TALLEST_PIXELS = 300 };

static double percent(size_t part, size_t whole) {
    return 100 * (double)part / (double)whole;
}

// Ticks fall on powers of two, as the edges of blocks mostly do. Each label is `scale` times its
// row or column.
static void print_axis(FILE *out, const char *side, size_t cells, size_t scale) {
    size_t step = 1;
    while (step * MOST_TICKS < cells)
        step *= 2;
    html_print(out, "<div class=\"axis %s\">", side);
    for (size_t i = 0; i < cells; i += step)
        html_print(out, "<span style=\"%s:%.2f%%\">%.0f</span>", side, percent(i, cells),
                   (double)(i * scale));
    fputs("</div>", out);
}

static void print_block_edges(FILE *out, const Picture *picture, const ValueOrigin *origin) {
    const double width = (double)picture->width, height = (double)picture->height;
    if (origin->row_edges.count > MOST_EDGES || origin->column_edges.count > MOST_EDGES)
        return;
    html_print(out, "<svg viewBox=\"0 0 %.0f %.0f\" preserveAspectRatio=\"none\"><path d=\"", width,
               height);
    if (picture->is_wrapped) {
        // An edge in the middle of a row steps round the values before it.
        const bool along_rows = origin->answer->columns == 1;
        const size_t *edges = along_rows ? origin->row_edges.items : origin->column_edges.items;
        for (size_t i = 0; i < (along_rows ? origin->row_edges.count : origin->column_edges.count);
             i++) {
            const size_t row = edges[i] / picture->width, column = edges[i] % picture->width;
            html_print(out, "M%.0f %.0fH%.0f", width, (double)row, (double)column);
            if (column > 0)
                fputs("v1H0", out);
        }
    } else {
        FOR_EACH (edge, origin->row_edges)
            html_print(out, "M0 %.0fH%.0f", (double)*edge, width);
        FOR_EACH (edge, origin->column_edges)
            html_print(out, "M%.0f 0V%.0f", (double)*edge, height);
    }
    fputs("\"/></svg>", out);
}

static void print_ring(FILE *out, const Picture *picture, const ValueOrigin *origin) {
    const size_t cell = origin->index / origin->answer->channels;
    html_print(out, "<b class=\"followed\" style=\"left:%.2f%%;top:%.2f%%\"></b>",
               percent(2 * (cell % picture->width) + 1, 2 * picture->width),
               percent(2 * (cell / picture->width) + 1, 2 * picture->height));
}

void page_legend(FILE *out, const Picture *picture) {
    if (picture->key_count == 0)
        return;
    fputs("<p class=\"legend\">", out);
    for (const PictureKey *key = picture->keys; key < picture->keys + picture->key_count; key++)
        html_print(out, "<span><i style=\"background:rgb(%d,%d,%d)\"></i>%s</span>",
                   key->colour.red, key->colour.green, key->colour.blue, key->meaning);
    fputs("</p>\n", out);
}

// A very long or very tall shape is squeezed, so that it can still be seen.
void page_picture(FILE *out, const Picture *picture, const ValueOrigin *origin) {
    const double widest = picture->kind == PICTURE_FOOTPRINT ? 1.5 : 8;
    const double aspect =
        fmin(fmax((double)picture->width / (double)picture->height, 0.25), widest);
    const bool has_axes = picture->kind != PICTURE_IMAGE;
    const bool shows_origin = origin && picture->kind == PICTURE_WRONG_CELLS;
    html_print(out, "<figure><div class=\"plot%s\" style=\"max-width:%.0fpx\">",
               has_axes ? " axes" : "", TALLEST_PIXELS * aspect);
    fputs("<img ", out);
    // `wb serve` turns a click on this map into the element under it.
    if (picture->kind == PICTURE_WRONG_CELLS)
        html_print(out, "data-rows=\"%.0f\" data-columns=\"%.0f\" %s", (double)picture->height,
                   (double)picture->width, picture->is_wrapped ? "data-wrapped " : "");
    html_print(out, "alt=\"%s\" style=\"aspect-ratio:%.3f\" src=\"data:image/png;base64,%s\">",
               picture->name, aspect, picture->png);
    if (has_axes) {
        print_axis(out, "left", picture->width, 1);
        print_axis(out, "top", picture->height, picture->is_wrapped ? picture->width : 1);
    }
    if (shows_origin) {
        print_block_edges(out, picture, origin);
        print_ring(out, picture, origin);
    }
    html_print(out, "</div><figcaption><b>%s</b> %s", picture->name, picture->caption);
    if (shows_origin) {
        size_t edges = origin->row_edges.count + origin->column_edges.count;
        bool has_lines = edges > 0 && origin->row_edges.count <= MOST_EDGES &&
                         origin->column_edges.count <= MOST_EDGES;
        html_print(out, ". The ringed value is the one explained above%s",
                   has_lines ? ", and lines part the blocks" : "");
    }
    if (picture->kind == PICTURE_WRONG_CELLS)
        page_legend(out, picture);
    fputs("</figcaption></figure>\n", out);
}

// Whether this value of an input is among those that the explained one was computed from.
static bool fed_origin(const ValueOrigin *origin, const ValueTable *table, size_t index) {
    FOR_EACH (write, origin->writes) {
        FOR_EACH (group, write->groups) {
            FOR_EACH (read, group->reads) {
                size_t own;
                const DataShape *shape = element_in_data(read, &own);
                if (shape && own == index && strcmp(shape->name, table->name) == 0)
                    return true;
            }
        }
    }
    return false;
}

static bool any_fed_origin(const ValueOrigin *origin, const ValueTable *table) {
    for (size_t i = 0; i < table->cells.count; i++)
        if (fed_origin(origin, table, i))
            return true;
    return false;
}

void page_values(FILE *out, const ValueTable *table, const ValueOrigin *origin) {
    const bool has_fed = origin && any_fed_origin(origin, table);
    html_print(out, "<figure class=\"values\"><figcaption><b>%s</b> %s</figcaption>", table->name,
               has_fed ? "The shaded values fed the one explained above" : table->caption);
    fputs("<div class=\"scroll\"><table><tr><th>", out);
    for (size_t column = 0; column < table->columns; column++)
        html_print(out, "<th>%d", (int)column);
    for (size_t i = 0; i < table->cells.count && table->columns > 0; i++) {
        const ValueCell *cell = &table->cells.items[i];
        if (i % table->columns == 0)
            html_print(out, "\n<tr><th>%d", (int)(table->is_wrapped ? i : i / table->columns));
        if (cell->is_wrong)
            html_print(out, "<td class=\"wrong\" data-index=\"%d\">%s", (int)i, cell->text);
        else if (has_fed && fed_origin(origin, table, i))
            html_print(out, "<td class=\"fed\">%s", cell->text);
        else
            html_print(out, "<td>%s", cell->text);
    }
    fputs("</table></div></figure>\n", out);
}
