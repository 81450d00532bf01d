// Puts a comparison into words. Each message opens as libwb's did, since course scripts search
// for those words.
#ifndef WB_LIBWB_MISMATCH_H
#define WB_LIBWB_MISMATCH_H

#include "libwb/compare.h"

void wb_mismatch_describe(wb_comparison *comparison, wb_answer_type type);

#endif
