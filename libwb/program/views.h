// The program's arrays and images, as the library's own type. A bad one ends the program, with an
// error that names `caller`.
#ifndef WB_LIBWB_PROGRAM_VIEWS_H
#define WB_LIBWB_PROGRAM_VIEWS_H

#include "libwb/array.h"

#include <wb.h>

// WB_FLOAT32 for wbType_unknown.
wb_element wb_element_of(wbType_t type);
wb_array wb_view_array(const char *caller, wbArray_t array);
wb_array wb_view_image(const char *caller, wbImage_t image);

// Takes over the array's memory.
wbImage_t wb_image_adopt(wb_array pixels);

#endif
