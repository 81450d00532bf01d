// What a student reads on stderr. WB_VGPU_QUIET=1 silences all but what is unsupported.
#ifndef VGPU_CLIENT_PRINT_H
#define VGPU_CLIENT_PRINT_H

#include "protocol/findings.h"
#include "protocol/notices.h"

// For a NOTICE_FINDING, NOTICE_STOPPED or NOTICE_TOTAL. The last kind is kept for the summary.
void vgpu_print_remark(const vgpu_notice *notice, const char *payload);

// Why the program is being ended; `cause` may be empty or NULL.
void vgpu_print_ending(vgpu_place place, const char *message, const char *cause);

void vgpu_note_that_times_were_given(void);
void vgpu_note_that_a_rebuild_helps(void);

// The totals, and how often each repeated finding occurred.
void vgpu_print_summary(void);

#endif
