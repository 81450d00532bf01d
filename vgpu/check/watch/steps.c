// Follows a watched GPU's warps one instruction at a time: adds their events to the history, and
// passes provenances from register to register.
#include <stdlib.h>
#include <sys/param.h>

#include "check/history.h"
#include "check/watch/history.h"
#include "exec/access.h"
#include "exec/ops/matrix.h"
#include "exec/ops/special.h"

// After this many events, only the blocks that the question names are kept in detail.
enum { EVENTS_FOR_ANY_BLOCK = 1 << 20 };
// After this many, the other blocks get one event for each warp's store, and not for each thread's.
enum { EVENTS_FOR_EVERY_STORE = 3 << 19 };
// Provenances in local memory are kept by the word, and only so deep into a thread's stack.
enum { STACK_WORDS = 1024 };
enum { IF_TRUE = 1, IF_FALSE, CONDITION }; // a selection's operands
// Marks where a call's result will be, until the function has returned.
#define RESULT_OF_CALL UINT32_MAX

typedef struct {
    vgpu_provenance results[LANES]; // of each lane's latest call
    vgpu_provenance (*stacks)[LANES];
    vgpu_provenance registers[][LANES]; // one for every 4 bytes of the warp
} warp_provenances;

typedef struct vgpu_watched_block {
    uint32_t run;
    warp_provenances *warps[MOST_WARPS];
} vgpu_watched_block;

// One instruction of one warp.
typedef struct {
    vgpu_watch *watch;
    vgpu_warp *warp;
    const vgpu_instruction *at;
    uint32_t mask;
    uint32_t run;
    uint32_t first_event;          // that it adds
    warp_provenances *provenances; // NULL unless the block is kept in detail
} step;

static void add_launch(vgpu_watch *watch, vgpu_launch *launch) {
    const char *name = launch->kernel->facts.name;
    uint32_t earlier = watch->launch_count;
    while (earlier > 0 && strcmp(watch->launches[earlier - 1].kernel->facts.name, name) != 0)
        earlier--;
    vgpu_watched_launch added = {.kernel = launch->kernel,
                                 .ordinal = earlier ? watch->launches[earlier - 1].ordinal + 1 : 1,
                                 .place = vgpu_current_operation(launch->gpu->checks)->place};
    memcpy(added.grid, launch->request.grid, sizeof added.grid);
    memcpy(added.block, launch->request.block, sizeof added.block);
    launch->watched = watch->launch_count;
    *ARENA_PUSH(&watch->arena, watch->launches, watch->launch_count) = added;
}

// A template's name may be given without its arguments.
static bool has_name(const vgpu_kernel *kernel, const char *name) {
    size_t length = strlen(name);
    const char *own = kernel->facts.name;
    return strncmp(own, name, length) == 0 && (own[length] == '\0' || own[length] == '<');
}

static bool selects(const vgpu_watch *watch, const vgpu_selector *selector,
                    const vgpu_block *block) {
    const vgpu_watched_launch *launch = &watch->launches[block->launch->watched];
    uint64_t index;
    if (!selector->given || selector->run ||
        !vgpu_index_in(selector->block, launch->grid, &index) || index != block->index)
        return false;
    if (!selector->kernel)
        return selector->ordinal == block->launch->watched + 1;
    return selector->ordinal == launch->ordinal && has_name(launch->kernel, selector->kernel);
}

void vgpu_on_watched_block_started(vgpu_block *block) {
    vgpu_watch *watch = block->launch->gpu->watch;
    vgpu_settle_uploads(watch);
    if (block->index == 0)
        add_launch(watch, block->launch);
    if (!block->watched)
        block->watched = vgpu_needed(calloc(1, sizeof *block->watched));
    bool detailed = watch->sought.given && watch->event_count < EVENTS_FOR_ANY_BLOCK;
    vgpu_selector *selectors[] = {&watch->chosen, &watch->writer};
    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        if (selects(watch, selectors[i], block)) {
            selectors[i]->run = watch->run_count;
            detailed = true;
        }
    }
    // Without a value to seek, other blocks leave no events, and need no run of their own.
    block->watched->run = 0;
    if (!detailed && (!watch->sought.given || vgpu_history_is_full(watch)))
        return;
    block->watched->run = watch->run_count;
    *ARENA_PUSH(&watch->arena, watch->runs, watch->run_count) =
        (vgpu_block_run){.launch = block->launch->watched,
                         .block = block->index,
                         .first_event = watch->event_count,
                         .end_event = watch->event_count,
                         .detailed = detailed};
    for (uint32_t i = 0; detailed && i < block->shared_count; i++)
        vgpu_set_writer(vgpu_watched(watch, &block->shared[i]), 0, block->shared[i].size,
                        EVENT_NONE);
}

void vgpu_on_watched_block_freed(vgpu_block *block) {
    for (uint32_t i = 0; i < MOST_WARPS; i++) {
        if (block->watched->warps[i])
            free(block->watched->warps[i]->stacks);
        free(block->watched->warps[i]);
    }
    free(block->watched);
}

static step begin_step(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    vgpu_watched_block *block = warp->block->watched;
    vgpu_watch *watch = gpu_of(warp)->watch;
    step now = {watch, warp, at, mask, block->run, watch->event_count, NULL};
    vgpu_block_run *run = &now.watch->runs[now.run];
    if (run->detailed && vgpu_history_is_full(now.watch))
        run->cut_short = true;
    if (!run->detailed || run->cut_short)
        return now;
    size_t registers = warp->block->launch->kernel->warp_bytes / 4;
    if (!block->warps[warp->index])
        block->warps[warp->index] = vgpu_needed(
            calloc(1, sizeof(warp_provenances) + registers * sizeof(vgpu_provenance[LANES])));
    now.provenances = block->warps[warp->index];
    return now;
}

// An operand that an instruction does not have is 0, where no provenance is ever put.
static vgpu_provenance *provenances_at(const step *now, uint32_t offset) {
    return now->provenances->registers[offset / 4];
}

static vgpu_provenance *provenances_of(const step *now, int operand) {
    return provenances_at(now, now->at->operands[operand]);
}

static bool is_selection(const step *now) {
    const vgpu_kernel *kernel = now->warp->block->launch->kernel;
    const vgpu_ptx_source *source = &kernel->sources[now->at - kernel->code];
    if (!now->at->operands[CONDITION] || !source->routine || source->is_echo)
        return false;
    const char *mnemonic = source->routine->function->instructions[source->number].mnemonic;
    return strncmp(mnemonic, "selp.", strlen("selp.")) == 0;
}

// nvcc often computes both sides of an `if` and selects one. The other feeds nothing.
static void follow_arithmetic(const step *now) {
    if (!now->at->operands[0])
        return;
    const bool selects = is_selection(now);
    FOR_EACH_LANE (lane, now->mask) {
        int unused = 0;
        if (selects)
            unused = predicate_of(now->warp, now->at, CONDITION) >> lane & 1 ? IF_FALSE : IF_TRUE;
        vgpu_provenance joined = 0;
        for (int operand = 1; operand <= 4; operand++)
            if (operand != unused)
                joined = vgpu_join(now->watch, joined, provenances_of(now, operand)[lane]);
        provenances_of(now, 0)[lane] = joined;
    }
}

// NULL where the stack is too deep.
static vgpu_provenance *stack_provenance(const step *now, uint32_t lane, uint64_t address) {
    uint32_t word = (uint32_t)(address - LOCAL_BASE) / 4;
    if (!now->provenances->stacks)
        now->provenances->stacks = vgpu_needed(calloc(STACK_WORDS, sizeof(vgpu_provenance[LANES])));
    return word < STACK_WORDS ? &now->provenances->stacks[word][lane] : NULL;
}

static void set_stack(const step *now, uint32_t lane, uint64_t address, uint32_t size,
                      vgpu_provenance provenance) {
    for (uint32_t at = 0; at < size; at += 4) {
        vgpu_provenance *word = stack_provenance(now, lane, address + at);
        if (word)
            *word = provenance;
    }
}

static vgpu_provenance get_stack(const step *now, uint32_t lane, uint64_t address) {
    const vgpu_provenance *word = stack_provenance(now, lane, address);
    if (!word)
        return 0;
    return *word == RESULT_OF_CALL ? now->provenances->results[lane] : *word;
}

// A thread's own memory is like its registers: values pass through it, and leave no event.
static void follow_local_access(const step *now, uint32_t lane, int element, uint64_t address,
                                uint32_t size) {
    vgpu_provenance *value = &provenances_of(now, element)[lane];
    if (now->at->site->kind == ACCESS_STORE)
        set_stack(now, lane, address, size, *value);
    else
        *value = get_stack(now, lane, address);
}

// False for memory that is no array: a kernel's parameters, or a wild pointer.
static bool locate(const step *now, uint32_t lane, uint64_t address, uint32_t size,
                   vgpu_event *event) {
    vgpu_region *region = in_window(address, SHARED_WINDOW)
                              ? shared_array_near(now->warp, address)
                              : vgpu_region_near(gpu_of(now->warp), address);
    if (!region || region->kind == REGION_PARAMETERS)
        return false;
    vgpu_watched_array *array = vgpu_watched(now->watch, region);
    const vgpu_site *site = now->at->site;
    array->element = array->element ? MIN(array->element, size) : size;
    array->holds_floats |= site->type == 'f';
    *event = (vgpu_event){.place = vgpu_place_of(now->warp, lane, now->at),
                          .offset = (int64_t)(address - region->address),
                          .run = now->run,
                          .array = array->number,
                          .address = now->provenances ? provenances_of(now, ADDRESS)[lane] : 0,
                          .thread = now->warp->index * LANES + lane,
                          .size = size,
                          .type = site->type,
                          .outside = !vgpu_region_holds(region, address, size)};
    return true;
}

static uint32_t add_load(const step *now, vgpu_event load) {
    load.kind = EVENT_LOAD;
    if (!load.outside)
        vgpu_complete_load(now->watch, now->watch->arrays[load.array], &load);
    return vgpu_add_event(now->watch, &load);
}

static uint32_t keep_write(const step *now, vgpu_event write) {
    vgpu_watch *watch = now->watch;
    if (now->provenances)
        return vgpu_add_event(watch, &write);
    if (!now->run || vgpu_history_is_full(watch))
        return EVENT_FORGOTTEN;
    write.stands_for_warp = watch->event_count > EVENTS_FOR_EVERY_STORE;
    if (write.stands_for_warp && watch->event_count > now->first_event &&
        watch->events[watch->event_count - 1].stands_for_warp)
        return watch->event_count - 1;
    return vgpu_add_event(watch, &write);
}

static void add_write(const step *now, const vgpu_event *write) {
    vgpu_watched_array *array = now->watch->arrays[write->array];
    uint32_t number = keep_write(now, *write);
    if (!write->outside) {
        vgpu_set_writer(array, write->offset, write->size, number);
        array->last_store = number;
    }
}

static uint64_t low_bytes(uint64_t value, uint32_t size) {
    return extend(value, 8 * size, false);
}

static void follow_element(const step *now, uint32_t lane, int element) {
    const vgpu_site *site = now->at->site;
    const uint32_t size = site->size / site->elements;
    uint64_t address = address_of(now->warp, now->at, lane, site->short_address) + element * size;
    if (!now->provenances && (is_local(address) || in_window(address, SHARED_WINDOW)))
        return;
    if (is_local(address)) {
        follow_local_access(now, lane, element, address, size);
        return;
    }
    const uint32_t part_size = site->part_size ?: size;
    const uint64_t value = lane_value(operand_of(now->warp, now->at, element), lane, size == 8);
    vgpu_provenance loaded = 0;
    for (uint32_t part = 0; part < size; part += part_size) {
        vgpu_event event;
        if (!locate(now, lane, address + part, part_size, &event))
            continue;
        if (site->kind == ACCESS_LOAD) {
            loaded = vgpu_join(now->watch, loaded, add_load(now, event));
        } else {
            event.kind = EVENT_STORE;
            event.value = low_bytes(value >> 8 * part, part_size);
            event.source = now->provenances ? provenances_of(now, element)[lane] : 0;
            add_write(now, &event);
        }
    }
    if (site->kind == ACCESS_LOAD)
        provenances_of(now, element)[lane] = loaded;
}

// Lanes take their turns in order. What one found is its result, so that is what the one before it
// left at the same address.
static void run_atomic(const step *now) {
    const vgpu_site *site = now->at->site;
    vgpu_event events[LANES];
    uint32_t located = 0;
    FOR_EACH_LANE (lane, now->mask) {
        uint64_t address = address_of(now->warp, now->at, lane, site->short_address);
        if ((now->provenances || !in_window(address, SHARED_WINDOW)) && !is_local(address) &&
            locate(now, lane, address, MIN(site->size, sizeof events->value), &events[lane]))
            located |= 1U << lane;
    }
    now->at->run(now->warp, now->at, now->mask);
    const void *results = operand_of(now->warp, now->at, 0);
    FOR_EACH_LANE (lane, located) {
        vgpu_event event = events[lane];
        const vgpu_watched_array *array = now->watch->arrays[event.array];
        if (now->provenances) {
            event.kind = EVENT_LOAD;
            event.value = low_bytes(lane_value(results, lane, event.size == 8), event.size);
            event.source = event.outside ? EVENT_NONE : array->writers[event.offset];
            vgpu_provenance found = vgpu_add_event(now->watch, &event);
            vgpu_provenance given =
                vgpu_join(now->watch, provenances_of(now, 1)[lane], provenances_of(now, 2)[lane]);
            event.source = vgpu_join(now->watch, found, given);
            provenances_of(now, 0)[lane] = found;
        }
        event.kind = EVENT_ATOMIC;
        if (!event.outside)
            memcpy(&event.value, array->region->bytes + event.offset, event.size);
        FOR_EACH_LANE (later, located & ~1U << lane) {
            if (events[later].array == event.array && events[later].offset == event.offset) {
                event.value = low_bytes(lane_value(results, later, event.size == 8), event.size);
                break;
            }
        }
        add_write(now, &event);
    }
}

void vgpu_run_watched(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    const step now = begin_step(warp, at, mask);
    if (!at->accesses_memory) {
        if (now.provenances)
            follow_arithmetic(&now);
    } else if (at->site->is_echo) {
        // Only the checkers need it: the load that it repeats is in the history already.
    } else if (at->site->kind == ACCESS_ATOMIC) {
        run_atomic(&now);
        return;
    } else if (now.provenances || (at->site->kind == ACCESS_STORE && !at->site->short_address)) {
        FOR_EACH_LANE (lane, mask)
            for (int element = 0; element < at->site->elements; element++)
                follow_element(&now, lane, element);
    }
    at->run(warp, at, mask);
}

// A function's arguments are not told apart: each word of its frame starts with all their
// provenances.
static void follow_call(const step *now) {
    const vgpu_call *call = now->at->call;
    FOR_EACH_LANE (lane, now->mask) {
        const uint64_t frame = now->warp->frame[lane];
        vgpu_provenance joined = 0;
        uint32_t bytes = 0;
        for (const vgpu_extent *argument = call->arguments;
             argument < call->arguments + call->argument_count; argument++) {
            for (uint32_t at = 0; at < MIN(argument->size, 4 * STACK_WORDS / LANES); at += 4)
                joined = vgpu_join(now->watch, joined,
                                   get_stack(now, lane, frame + argument->offset + at));
            bytes += argument->size + 16; // with room for any alignment
        }
        set_stack(now, lane, LOCAL_BASE + now->warp->stack_top[lane],
                  call->result.size + bytes + 16, joined);
        set_stack(now, lane, frame + call->result.offset, call->result.size, RESULT_OF_CALL);
    }
}

static uint32_t get_provenance(const void *now, vgpu_lane_register from) {
    return provenances_at(now, from.slot)[from.lane];
}

static uint32_t join_provenances(const void *now, uint32_t a, uint32_t b) {
    return vgpu_join(((const step *)now)->watch, a, b);
}

static void set_provenance(const void *now, vgpu_lane_register to, uint32_t provenance) {
    provenances_at(now, to.slot)[to.lane] = provenance;
}

static void follow_collective(const step *now) {
    const vgpu_provenance *offered = provenances_at(now, offsetof(vgpu_warp, offered));
    if (is_matrix_collective(now->at)) {
        vgpu_pass_labels(now->warp, now->at,
                         &(vgpu_labelling){now, get_provenance, join_provenances, set_provenance});
    } else if (now->at->run == vgpu_shuffle) {
        FOR_EACH_LANE (lane, now->mask) {
            provenances_of(now, 0)[lane] = offered[vgpu_shuffled_lane(now->warp, now->at, lane)];
            provenances_of(now, 1)[lane] = 0;
        }
    } else if (now->at->operands[0]) {
        vgpu_provenance all = 0;
        FOR_EACH_LANE (lane, now->mask)
            all = vgpu_join(now->watch, all, offered[lane]);
        FOR_EACH_LANE (lane, now->mask)
            provenances_of(now, 0)[lane] = all;
    }
}

static void add_warp_event(const step *now, vgpu_event_kind kind, uint32_t lanes) {
    vgpu_event event = {.kind = kind,
                        .place = vgpu_place_of(now->warp, first_lane(lanes), now->at),
                        .lanes = lanes,
                        .taken = now->mask,
                        .instruction = now->at - now->warp->block->launch->kernel->code,
                        .run = now->run,
                        .thread = now->warp->index * LANES};
    vgpu_add_event(now->watch, &event);
}

void vgpu_on_watched_control(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes,
                             uint32_t mask) {
    const step now = begin_step(warp, at, mask);
    if (!now.provenances)
        return;
    if (at->control == CONTROL_BRANCH && at->guard != offsetof(vgpu_warp, always))
        add_warp_event(&now, EVENT_BRANCH, lanes);
    if (!mask)
        return;
    if (at->control == CONTROL_BARRIER) {
        add_warp_event(&now, EVENT_BARRIER, mask);
        FOR_EACH_LANE (lane, mask)
            provenances_of(&now, BARRIER_RESULT)[lane] = 0;
    } else if (at->control == CONTROL_EXIT) {
        add_warp_event(&now, EVENT_EXIT, mask);
    } else if (at->control == CONTROL_COLLECTIVE) {
        follow_collective(&now);
    } else if (at->control == CONTROL_CALL) {
        follow_call(&now);
    } else if (at->control == CONTROL_RETURN) {
        // A function's result is the first thing in its frame.
        FOR_EACH_LANE (lane, mask)
            now.provenances->results[lane] = get_stack(&now, lane, warp->frame[lane]);
    }
}
