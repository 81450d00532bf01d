#include "client/core/guards.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "client/core/connection.h"
#include "client/core/processor.h"
#include "client/core/registered.h"
#include "client/report/process.h"
#include "client/report/signals.h"

#define HOST_CODE "Host code"

enum { READ_AND_WRITE = PROT_READ | PROT_WRITE };
enum { MOST_PAGES_IN_A_STEP = 32 }; // as many as one vector gather can touch

// Bytes of a guarded page that the device has cleared. They stay so until the next command.
typedef struct {
    vgpu_range bytes;
    bool for_writing;
    int protection;
    uint64_t commands_sent;
} clearance;

// The instruction that is being stepped. Its thread holds the lock from the fault to the trap.
static _Thread_local int pages_in_step;
static struct {
    uint64_t page;
    int protection;
} stepped[MOST_PAGES_IN_A_STEP];

// The two newest, since a loop may well alternate between two arrays.
static clearance cleared[2];

void vgpu_protect(vgpu_range pages, int protection) {
    if (protection != READ_AND_WRITE && !vgpu_link.latest.guarding)
        vgpu_retake_guard_signals();
    if (mprotect((void *)pages.address, pages.size, protection) != 0 &&
        protection == READ_AND_WRITE)
        vgpu_stop_unsupported("this many separate pieces of pinned and managed memory");
}

static vgpu_reply ask_about(vgpu_command_kind kind, vgpu_range bytes, bool writes, bool is_range) {
    vgpu_command command = vgpu_new_command(kind);
    command.access.bytes = bytes;
    command.access.writes = writes;
    command.access.is_range = is_range;
    return vgpu_exchange(&command, NULL);
}

static const clearance *find_clearance(uint64_t address, bool writes) {
    for (size_t i = 0; i < COUNT_OF(cleared); i++)
        if (address - cleared[i].bytes.address < cleared[i].bytes.size &&
            (cleared[i].for_writing || !writes) &&
            cleared[i].commands_sent == vgpu_link.commands_sent)
            return &cleared[i];
    return NULL;
}

static void add_clearance(clearance added) {
    // Asking for this clearance was a command too, but not one that ends the previous clearance.
    cleared[1] = cleared[0];
    if (cleared[1].commands_sent + 1 == added.commands_sent)
        cleared[1].commands_sent++;
    cleared[0] = added;
}

// Where the processor cannot step, the page stays open until the device next protects it.
static void open_for_one_step(uint64_t address, int protection, ucontext_t *context) {
    uint64_t page = address - address % vgpu_link.page_size;
    vgpu_protect((vgpu_range){page, vgpu_link.page_size}, READ_AND_WRITE);
    if (pages_in_step == MOST_PAGES_IN_A_STEP || !vgpu_start_stepping(context))
        return;
    if (pages_in_step == 0)
        vgpu_enter(HOST_CODE, NULL);
    stepped[pages_in_step].page = page;
    stepped[pages_in_step++].protection = protection;
}

static bool take_fault(vgpu_fault fault, ucontext_t *context) {
    const clearance *known = find_clearance(fault.address, fault.writes);
    if (known && !fault.string_bytes) {
        open_for_one_step(fault.address, known->protection, context);
        return true;
    }
    // A string instruction would take a step for each byte, so its page is judged at once.
    uint64_t rest_of_page = vgpu_link.page_size - fault.address % vgpu_link.page_size;
    vgpu_range bytes = {fault.address, MAX(MIN(fault.string_bytes, rest_of_page), 1)};
    vgpu_reply reply = ask_about(COMMAND_HOST_ACCESS, bytes, fault.writes, fault.string_bytes > 0);
    if (reply.values[0] == VERDICT_STEP) {
        int protection = (int)reply.values[2];
        add_clearance((clearance){
            {fault.address, reply.values[1]}, fault.writes, protection, vgpu_link.commands_sent});
        open_for_one_step(fault.address, protection, context);
    }
    return reply.values[0] != VERDICT_NOT_GUARDED;
}

bool vgpu_take_guard_fault(const siginfo_t *details, ucontext_t *context) {
    vgpu_fault fault = vgpu_describe_fault(details, context);
    if (details->si_code != SEGV_ACCERR || fault.address == fault.instruction)
        return false;
    // A return address is one past its instruction.
    vgpu_enter(HOST_CODE, fault.instruction ? (const char *)fault.instruction + 1 : NULL);
    bool taken = vgpu_link.connected && take_fault(fault, context);
    vgpu_leave(NULL);
    return taken;
}

bool vgpu_take_step(ucontext_t *context) {
    if (pages_in_step == 0)
        return false;
    vgpu_stop_stepping(context);
    for (; pages_in_step > 0; pages_in_step--)
        mprotect((void *)stepped[pages_in_step - 1].page, vgpu_link.page_size,
                 stepped[pages_in_step - 1].protection);
    // A kernel may have been waiting for this access.
    if (vgpu_link.latest.attention != ATTENTION_NONE)
        vgpu_exchange(&(vgpu_command){.kind = COMMAND_HOST_ACCESSED}, NULL);
    vgpu_leave(NULL);
    return true;
}

// The first test is made without the lock, since every read and write of the program comes here.
bool vgpu_open_for_system_call(vgpu_range bytes, bool writes, const void *return_address) {
    bool in_window = bytes.address - vgpu_link.window.address < vgpu_link.window.size;
    if (!vgpu_link.latest.guarding || bytes.size == 0 ||
        !(in_window || vgpu_may_be_registered(bytes.address)))
        return false;
    vgpu_enter(HOST_CODE, return_address);
    bool opened = vgpu_link.connected &&
                  ask_about(COMMAND_HOST_ACCESS, bytes, writes, true).values[0] == VERDICT_OPENED;
    vgpu_leave(NULL);
    return opened;
}

void vgpu_close_after_system_call(vgpu_range bytes) {
    int error = errno;
    CALL_NAMED(HOST_CODE);
    if (vgpu_link.connected)
        ask_about(COMMAND_HOST_ACCESSED, bytes, false, true);
    errno = error;
}
