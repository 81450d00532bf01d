// The arrays are in a hash table that can be searched by any address inside one. An array of up to
// 2^n bytes is of class n, and is filed under the number of the 2^n-byte piece of memory that it
// starts in. An address can then only be in an array of its own piece, or of the one before.
#include "client/core/host_arrays.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

// glibc's allocator, under the names that it keeps for this purpose.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void __libc_free(void *ptr);

// Slack for every array would cost a page for each.
enum { ARRAYS_WITH_SLACK = 256, FIRST_CAPACITY = 1024 };

_Thread_local bool vgpu_in_runtime;

static struct {
    pthread_mutex_t lock;
    vgpu_host_array *slots; // with linear probing; `start` is 0 in an empty one
    size_t capacity, count;
    uint64_t classes; // a bit for each that has been used
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static atomic_uint slack_given;

void vgpu_lock_host_arrays(void) {
    pthread_mutex_lock(&table.lock);
}

void vgpu_unlock_host_arrays(void) {
    pthread_mutex_unlock(&table.lock);
}

static int class_of(size_t room) {
    return 64 - __builtin_clzll(room | 1);
}

static size_t home_of_piece(uintptr_t piece, int size_class) {
    return ((piece * 64 + size_class) * 0x9E3779B97F4A7C15ULL >> 32) & (table.capacity - 1);
}

static size_t home_of(uintptr_t start, size_t room) {
    return home_of_piece(start >> class_of(room), class_of(room));
}

static size_t after(size_t slot) {
    return (slot + 1) & (table.capacity - 1);
}

static void insert(vgpu_host_array array) {
    size_t slot = home_of(array.start, array.room);
    while (table.slots[slot].start)
        slot = after(slot);
    table.slots[slot] = array;
}

static bool make_room(void) {
    if (2 * table.count < table.capacity)
        return true;
    const size_t old_capacity = table.capacity;
    const size_t capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
    vgpu_host_array *old = table.slots, *slots = __libc_calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    table.slots = slots;
    table.capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].start)
            insert(old[i]);
    __libc_free(old);
    return true;
}

static void *remember(void *start, size_t size, void *caller) {
    if (!start || vgpu_in_runtime)
        return start;
    vgpu_host_array array = {(uintptr_t)start, size, malloc_usable_size(start), (uintptr_t)caller};
    vgpu_lock_host_arrays();
    if (make_room()) {
        insert(array);
        table.count++;
        table.classes |= 1ULL << class_of(array.room);
    }
    vgpu_unlock_host_arrays();
    return start;
}

// Later entries of the run move up, unless that would put one before its home.
static void empty_slot(size_t hole) {
    const size_t mask = table.capacity - 1;
    for (size_t slot = after(hole); table.slots[slot].start; slot = after(slot)) {
        size_t home = home_of(table.slots[slot].start, table.slots[slot].room);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            table.slots[hole] = table.slots[slot];
            hole = slot;
        }
    }
    table.slots[hole].start = 0;
    table.count--;
}

static void forget(void *start) {
    if (!start || vgpu_in_runtime)
        return;
    const size_t room = malloc_usable_size(start);
    vgpu_lock_host_arrays();
    for (size_t slot = table.count ? home_of((uintptr_t)start, room) : 0;
         table.count && table.slots[slot].start; slot = after(slot)) {
        if (table.slots[slot].start == (uintptr_t)start) {
            empty_slot(slot);
            break;
        }
    }
    vgpu_unlock_host_arrays();
}

static size_t with_slack(size_t size) {
    if (vgpu_in_runtime || size == 0 || size > PTRDIFF_MAX || slack_given >= ARRAYS_WITH_SLACK)
        return size;
    slack_given++;
    return size + VGPU_HOST_SLACK;
}

void *malloc(size_t size) {
    return remember(__libc_malloc(with_slack(size)), size, __builtin_return_address(0));
}

void *calloc(size_t nmemb, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(nmemb, size, &total))
        return __libc_calloc(nmemb, size);
    return remember(__libc_calloc(with_slack(total), 1), total, __builtin_return_address(0));
}

void *realloc(void *ptr, size_t size) {
    forget(ptr);
    return remember(__libc_realloc(ptr, with_slack(size)), size, __builtin_return_address(0));
}

void free(void *ptr) {
    forget(ptr);
    __libc_free(ptr);
}

static const vgpu_host_array *search_piece(uintptr_t piece, int size_class, uintptr_t address) {
    for (size_t slot = home_of_piece(piece, size_class); table.slots[slot].start;
         slot = after(slot))
        if (address - table.slots[slot].start < table.slots[slot].room)
            return &table.slots[slot];
    return NULL;
}

bool vgpu_find_host_array(uintptr_t address, vgpu_host_array *found) {
    const vgpu_host_array *array = NULL;
    vgpu_lock_host_arrays();
    for (uint64_t classes = table.classes; classes && !array; classes &= classes - 1) {
        int size_class = __builtin_ctzll(classes);
        array = search_piece(address >> size_class, size_class, address)
                    ?: search_piece((address >> size_class) - 1, size_class, address);
    }
    if (array)
        *found = *array;
    vgpu_unlock_host_arrays();
    return array != NULL;
}
