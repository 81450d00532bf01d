#ifndef WB_LIBWB_PROGRAM_MESSAGE_H
#define WB_LIBWB_PROGRAM_MESSAGE_H

#include "libwb/report/journal.h"

#include <wb.h>

// An entry that refers to the message, and so is good until wb_message_end.
wb_entry wb_message_entry(wb_entry_type type, unsigned category, wbPlace_t place,
                          wbMessage_t *message);
void wb_message_end(wbMessage_t *message);

#endif
