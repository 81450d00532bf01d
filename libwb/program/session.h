// The state of the program that links us: its journal, its verdict, and the output at its end.
// It starts at the first call that has something to report.
#ifndef WB_LIBWB_PROGRAM_SESSION_H
#define WB_LIBWB_PROGRAM_SESSION_H

#include "libwb/report/forms.h"

typedef struct {
    wb_journal journal;
    const wb_live_form *live; // NULL unless WB_FORMAT asks for one
    const char *id;           // from -s
} wb_session;

// Gives the calling thread the session until wb_session_unlock.
wb_session *wb_session_lock(void);
void wb_session_unlock(void);

// `verdict` is NULL when there is nothing to compare with. The last one stands.
void wb_session_solve(const wb_verdict *verdict);
bool wb_session_is_solved(void);

// Prints "wb: error: ..." on stderr and exits with 2. No report follows, since there is no verdict.
_Noreturn void wb_die(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void wb_exit_without_report(int status);

uint64_t wb_now(void);

#endif
