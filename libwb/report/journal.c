#include "libwb/report/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 1 << 14, LARGEST_FILE = 16 << 20, LONGEST_NAME = 4096 };

// The three texts follow.
typedef struct {
    wb_entry_facts facts;
    uint64_t message_length;
    uint32_t file_length, function_length;
} stored_entry;

// Real blocks, so that a full disk drops entries instead of raising SIGBUS.
static bool reserve_file(int file, size_t size) {
    struct rlimit limit;
    if (size > LARGEST_FILE || (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur))
        errno = EFBIG;
    else
        errno = posix_fallocate(file, 0, (off_t)size);
    return errno == 0;
}

bool wb_journal_create(wb_journal *journal, const char *path, uint64_t start_time) {
    int file = path ? open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (path && (file < 0 || !reserve_file(file, FIRST_CAPACITY)))
        return false;
    void *bytes = mmap(NULL, FIRST_CAPACITY, PROT_READ | PROT_WRITE,
                       path ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file, 0);
    if (bytes == MAP_FAILED)
        return false;
    *journal = (wb_journal){bytes, FIRST_CAPACITY, file};
    *journal->header =
        (wb_journal_header){WB_JOURNAL_MAGIC, sizeof(wb_journal_header), .start_time = start_time};
    return true;
}

static bool make_room(wb_journal *journal, size_t size) {
    size_t capacity = journal->capacity;
    while (capacity - journal->header->used < size)
        capacity *= 2;
    if (capacity == journal->capacity)
        return true;
    if (journal->file >= 0 && !reserve_file(journal->file, capacity))
        return false;
    void *bytes = mremap(journal->header, journal->capacity, capacity, MREMAP_MAYMOVE);
    if (bytes == MAP_FAILED)
        return false;
    *journal = (wb_journal){bytes, capacity, journal->file};
    return true;
}

static uint32_t name_length(wb_text name) {
    return name.length < LONGEST_NAME ? (uint32_t)name.length : LONGEST_NAME;
}

uint64_t wb_journal_append(wb_journal *journal, const wb_entry *entry) {
    stored_entry stored = {entry->facts, entry->message.length, name_length(entry->file),
                           name_length(entry->function)};
    size_t size =
        sizeof stored + stored.file_length + stored.function_length + stored.message_length;
    if (!make_room(journal, size)) {
        journal->header->dropped++;
        return 0;
    }
    uint64_t offset = journal->header->used;
    char *to = mempcpy((char *)journal->header + offset, &stored, sizeof stored);
    to = mempcpy(to, entry->file.bytes, stored.file_length);
    to = mempcpy(to, entry->function.bytes, stored.function_length);
    memcpy(to, entry->message.bytes, stored.message_length);
    atomic_signal_fence(memory_order_release);
    journal->header->used += size;
    return offset;
}

void wb_journal_link_stop(wb_journal *journal, uint64_t start, uint64_t stop) {
    memcpy((char *)journal->header + start + offsetof(stored_entry, facts.stop), &stop,
           sizeof stop);
}

wb_text wb_journal_contents(const void *bytes, size_t size) {
    const wb_journal_header *header = bytes;
    if (size < sizeof *header ||
        memcmp(header->magic, WB_JOURNAL_MAGIC, sizeof header->magic) != 0 ||
        header->used < sizeof *header)
        return (wb_text){bytes, 0};
    return (wb_text){bytes, header->used < size ? header->used : size};
}

uint64_t wb_journal_read(wb_text contents, uint64_t offset, wb_entry *entry) {
    stored_entry stored;
    if (offset < sizeof(wb_journal_header) || offset > contents.length ||
        contents.length - offset < sizeof stored)
        return 0;
    memcpy(&stored, contents.bytes + offset, sizeof stored);
    offset += sizeof stored;
    size_t left = contents.length - offset,
           names = (size_t)stored.file_length + stored.function_length;
    if (stored.file_length > LONGEST_NAME || stored.function_length > LONGEST_NAME ||
        names > left || stored.message_length > left - names)
        return 0;
    const char *texts = contents.bytes + offset;
    *entry = (wb_entry){stored.facts,
                        {texts, stored.file_length},
                        {texts + stored.file_length, stored.function_length},
                        {texts + names, stored.message_length}};
    return offset + names + stored.message_length;
}
