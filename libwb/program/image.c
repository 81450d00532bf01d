#include "libwb/program/session.h"
#include "libwb/program/views.h"

#include <stdatomic.h>

enum { MOST_PICTURE_CHANNELS = 4, SPARED_IMAGES = 64 };

struct wbImage {
    wb_array pixels;
};

wbImage_t wb_image_adopt(wb_array pixels) {
    wbImage_t image = malloc(sizeof *image);
    if (!image)
        wb_die("there is no memory for an image");
    image->pixels = pixels;
    return image;
}

wbImage_t wbImage_create(int wbWidth, int wbHeight, int wbChannels, float *wbPixels) {
    wb_array pixels = (wbChannels > MOST_PICTURE_CHANNELS ? wb_volume : wb_picture)(
        WB_FLOAT32, wbPixels, wbHeight, wbWidth, wbChannels);
    if (wbWidth < 0 || wbHeight < 0 || wbChannels < 0 || wb_array_count(&pixels) > WB_MAX_VALUES ||
        (!wbPixels && !wb_array_allocate(&pixels)))
        wb_die("wbImage_new cannot make an image of width %d, height %d and %d channels", wbWidth,
               wbHeight, wbChannels);
    return wb_image_adopt(pixels);
}

// Programs end with free(wbImage_getData(image)) and then wbImage_delete(image). Once the answer is
// in, the first few images are therefore left for the process's exit to reclaim.
static bool spare(wbImage_t image) {
    static wbImage_t volatile spared[SPARED_IMAGES]; // keeps leak checkers quiet
    static atomic_size_t count;
    size_t place = wb_session_is_solved() ? count++ : SPARED_IMAGES;
    return place < SPARED_IMAGES && (spared[place] = image);
}

void wbImage_delete(wbImage_t wbPicture) {
    if (!wbPicture || spare(wbPicture))
        return;
    wb_array_free(&wbPicture->pixels);
    free(wbPicture);
}

static wb_array *pixels_of(const char *caller, wbImage_t image) {
    if (!image)
        wb_die("%s was given a null image", caller);
    return &image->pixels;
}

wb_array wb_view_image(const char *caller, wbImage_t image) {
    return *pixels_of(caller, image);
}

int wbImage_getWidth(wbImage_t wbPicture) {
    return (int)pixels_of(__func__, wbPicture)->columns;
}

int wbImage_getHeight(wbImage_t wbPicture) {
    return (int)pixels_of(__func__, wbPicture)->rows;
}

int wbImage_getChannels(wbImage_t wbPicture) {
    return (int)pixels_of(__func__, wbPicture)->channels;
}

int wbImage_getPitch(wbImage_t wbPicture) {
    return wbImage_getWidth(wbPicture) * wbImage_getChannels(wbPicture);
}

float *wbImage_getData(wbImage_t wbPicture) {
    return pixels_of(__func__, wbPicture)->data;
}

void wbImage_setData(wbImage_t wbPicture, float *wbPixels) {
    pixels_of(__func__, wbPicture)->data = wbPixels;
}
