// The journal: a header, then entries, appended as they happen. It lives in memory or in a mapped
// file, so an entry costs no system call and outlives a killed process. Every report is made from
// these bytes.
#ifndef WB_LIBWB_REPORT_JOURNAL_H
#define WB_LIBWB_REPORT_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WB_JOURNAL_MAGIC "wbjrnl1"

typedef struct {
    char magic[8];
    uint64_t used; // bytes, this header included; it grows only once an entry is whole
    uint64_t start_time, end_time;
    uint64_t dropped; // entries for which there was no room
    uint64_t solution_exists;
} wb_journal_header;

typedef struct {
    const char *bytes;
    size_t length;
} wb_text;

typedef enum { WB_ENTRY_LOG, WB_ENTRY_START, WB_ENTRY_STOP } wb_entry_type;

typedef struct {
    uint64_t time;
    uint64_t stop; // for a start: where its stop is, or 0
    int32_t id, parent_id;
    int32_t line;
    uint16_t type;
    uint16_t category; // a wbLogLevel_t or a wbTimerKind_t
} wb_entry_facts;

typedef struct {
    wb_entry_facts facts;
    wb_text file, function, message;
} wb_entry;

// Writing. The caller keeps threads apart.

typedef struct {
    wb_journal_header *header; // at the start of the bytes; it moves as they grow
    size_t capacity;
    int file; // -1 for a journal in memory
} wb_journal;

// `path` may be NULL. Sets errno on failure.
bool wb_journal_create(wb_journal *journal, const char *path, uint64_t start_time);
// Returns the entry's offset, or 0 if it was dropped.
uint64_t wb_journal_append(wb_journal *journal, const wb_entry *entry);
void wb_journal_link_stop(wb_journal *journal, uint64_t start, uint64_t stop);

// Reading, which trusts nothing in the bytes.

// The used part of a journal. Empty if the bytes are not one.
wb_text wb_journal_contents(const void *bytes, size_t size);
// Returns the next entry's offset, or 0 if there is no whole entry at this one.
uint64_t wb_journal_read(wb_text contents, uint64_t offset, wb_entry *entry);

#endif
