// Timers. A stop matches the newest open timer of its kind and text (with no text, of its kind),
// preferring its own thread's. A timer's parent is the newest that its thread has open.
//
// So that each question costs constant time however many are open, a timer is pushed on one hashed
// stack per question, and comes off it when a later search passes by.
#include "libwb/program/device.h"
#include "libwb/program/message.h"
#include "libwb/program/session.h"

typedef enum { BY_THREAD, BY_THREAD_KIND, BY_THREAD_LABEL, BY_LABEL, QUESTIONS } question;

enum { NONE = -1 };

typedef struct {
    uint64_t of[QUESTIONS];
} keys;

typedef struct {
    keys key;
    int32_t below[QUESTIONS]; // a timer's id + 1, or 0 at the bottom
    uint64_t start;           // its offset in the journal, or 0 once it has stopped
} timer;

static timer *timers;
static int32_t (*tops)[QUESTIONS];
static size_t timer_count, capacity; // a power of two, for both arrays

// 64-bit FNV-1a. Equal hashes are taken for equal keys.
static uint64_t hash(uint64_t state, const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        state = (state ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3;
    return state;
}

static keys keys_of(const wb_entry *entry) {
    static const uint64_t basis = 0xCBF29CE484222325;
    static _Atomic uint32_t thread_count;
    static _Thread_local uint32_t thread;
    if (!thread)
        thread = ++thread_count;
    uint64_t kind = hash(basis, &entry->facts.category, sizeof entry->facts.category);
    uint64_t label = hash(kind, entry->message.bytes, entry->message.length);
    return (keys){{[BY_THREAD] = hash(basis, &thread, sizeof thread),
                   [BY_THREAD_KIND] = hash(kind, &thread, sizeof thread),
                   [BY_THREAD_LABEL] = hash(label, &thread, sizeof thread),
                   [BY_LABEL] = label}};
}

static int32_t *top_of(question asked, const keys *key) {
    return &tops[(key->of[asked] ^ key->of[asked] >> 32) & (capacity - 1)][asked];
}

static int32_t newest_open(question asked, const keys *key) {
    for (int32_t *link = top_of(asked, key); *link;) {
        timer *candidate = &timers[*link - 1];
        if (!candidate->start)
            *link = candidate->below[asked];
        else if (candidate->key.of[asked] == key->of[asked])
            return *link - 1;
        else
            link = &candidate->below[asked];
    }
    return NONE;
}

static void push(size_t id) {
    for (question asked = 0; asked < QUESTIONS; asked++) {
        int32_t *top = top_of(asked, &timers[id].key);
        timers[id].below[asked] = *top;
        *top = (int32_t)id + 1;
    }
}

static bool make_room(void) {
    if (timer_count < capacity)
        return true;
    size_t larger = capacity ? 2 * capacity : 64;
    void *more_tops = larger <= INT32_MAX ? calloc(larger, sizeof *tops) : NULL;
    timer *more_timers = more_tops ? realloc(timers, larger * sizeof *timers) : NULL;
    free(more_timers ? (void *)tops : more_tops);
    if (!more_timers)
        return false;
    timers = more_timers;
    tops = more_tops;
    capacity = larger;
    for (size_t id = 0; id < timer_count; id++)
        if (timers[id].start)
            push(id);
    return true;
}

static void wait_if_on_device(wbTimerKind_t kind) {
    if (kind == wbTimerKind_GPU || kind == wbTimerKind_Copy || kind == wbTimerKind_Compute)
        wb_wait_for_device();
}

void wbTimer_start(wbTimerKind_t wbKind, wbPlace_t wbWhere, wbMessage_t *wbText) {
    wb_entry entry = wb_message_entry(WB_ENTRY_START, wbKind, wbWhere, wbText);
    keys key = keys_of(&entry);
    wait_if_on_device(wbKind);
    wb_session *session = wb_session_lock();
    if (make_room()) {
        entry.facts.id = (int32_t)timer_count;
        entry.facts.parent_id = newest_open(BY_THREAD, &key);
        entry.facts.time = wb_now();
        timers[timer_count] = (timer){key, .start = wb_journal_append(&session->journal, &entry)};
        if (timers[timer_count].start)
            push(timer_count++);
    } else {
        session->journal.header->dropped++;
    }
    wb_session_unlock();
    wb_message_end(wbText);
}

static int32_t timer_to_stop(const wb_entry *stop) {
    if (timer_count == 0)
        return NONE;
    keys key = keys_of(stop);
    if (stop->message.length == 0)
        return newest_open(BY_THREAD_KIND, &key);
    int32_t id = newest_open(BY_THREAD_LABEL, &key);
    return id != NONE ? id : newest_open(BY_LABEL, &key);
}

static void record_stop(wb_session *session, timer *stopped, wb_entry *stop) {
    wb_journal *journal = &session->journal;
    stop->message.length = 0;
    wb_journal_link_stop(journal, stopped->start, wb_journal_append(journal, stop));
    wb_entry start;
    if (session->live && wb_journal_read(wb_journal_contents(journal->header, journal->capacity),
                                         stopped->start, &start))
        session->live->timer(session->id, &start, stop);
    stopped->start = 0;
}

void wbTimer_stop(wbTimerKind_t wbKind, wbPlace_t wbWhere, wbMessage_t *wbText) {
    wait_if_on_device(wbKind);
    wb_entry entry = wb_message_entry(WB_ENTRY_STOP, wbKind, wbWhere, wbText);
    wb_session *session = wb_session_lock();
    entry.facts.time = wb_now();
    int32_t id = timer_to_stop(&entry);
    if (id != NONE)
        record_stop(session, &timers[id], &entry);
    wb_session_unlock();
    wb_message_end(wbText);
}
