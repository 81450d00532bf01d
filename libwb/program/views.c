#include "libwb/program/views.h"

#include "libwb/program/session.h"

wb_element wb_element_of(wbType_t type) {
    static const wb_element elements[] = {
        [wbType_ascii] = WB_UINT8,   [wbType_bit8] = WB_INT8,     [wbType_ubit8] = WB_UINT8,
        [wbType_integer] = WB_INT32, [wbType_float] = WB_FLOAT32, [wbType_double] = WB_FLOAT64,
        [wbType_short] = WB_INT16,   [wbType_ushort] = WB_UINT16, [wbType_unsigned] = WB_UINT32,
        [wbType_long] = WB_INT64};
    return type >= wbType_ascii && type <= wbType_long ? elements[type] : WB_FLOAT32;
}

wb_array wb_view_array(const char *caller, wbArray_t array) {
    int sizes[] = {array.wbRows, array.wbColumns, array.wbDepth};
    for (int i = 0; i < 3; i++)
        if (sizes[i] < 0)
            wb_die("%s was given a size of %d", caller, sizes[i]);
    wb_array view =
        wb_matrix(wb_element_of(array.wbElement), (void *)array.wbValues, sizes[0], sizes[1]);
    view.rank = array.wbRank;
    view.channels = sizes[2];
    if (wb_array_count(&view) > WB_MAX_VALUES)
        wb_die("%s was given more than the limit of %zu values", caller, WB_MAX_VALUES);
    if (!view.data && wb_array_count(&view) > 0)
        wb_die("%s was given a null pointer", caller);
    return view;
}
