#include "device/nested/family.h"

#include <sys/param.h>

#include "check/ancestry.h"
#include "device/nested/calls.h"

static vgpu_member *new_member(vgpu_family *family, size_t argument_bytes) {
    vgpu_member *member = vgpu_needed(calloc(1, sizeof *member + argument_bytes));
    LIST_INSERT_HEAD(&family->members, member, in_family);
    return member;
}

static void free_member(vgpu_device *device, vgpu_member *member) {
    LIST_REMOVE(member, in_family);
    vgpu_forget_handles_of(device, member);
    vgpu_vector_clear(&member->before);
    vgpu_vector_clear(&member->after);
    free(member);
}

// It runs next, after any others that the same turn has made ready.
static void make_ready(vgpu_family *family, vgpu_member *member) {
    if (family->latest_ready)
        TAILQ_INSERT_AFTER(&family->ready, family->latest_ready, member, in_ready);
    else
        TAILQ_INSERT_HEAD(&family->ready, member, in_ready);
    family->latest_ready = member;
    family->ready_count++;
}

vgpu_family *vgpu_create_family(const vgpu_work *work, const vgpu_grid *root) {
    vgpu_family *family = NEW(vgpu_family, .waited = work->clock);
    TAILQ_INIT(&family->ready);
    family->root = new_member(family, 0);
    family->root->grid = *root;
    family->root->place = work->place;
    make_ready(family, family->root);
    return family;
}

vgpu_member *vgpu_new_child(vgpu_family *family, size_t argument_bytes) {
    vgpu_member *parent = family->running, *child = new_member(family, argument_bytes);
    child->parent = parent;
    child->older_sibling = parent->latest_child;
    return parent->latest_child = child;
}

void vgpu_follow_sibling(vgpu_member *child, vgpu_member *earlier) {
    if (!earlier)
        return;
    if (earlier->is_complete) {
        vgpu_vector_join(&child->before, earlier->after);
        return;
    }
    vgpu_edge *edge = &child->edges[child->unfinished++];
    *edge = (vgpu_edge){child, earlier->followers};
    earlier->followers = edge;
}

// The first waits for its parent and the parent's other children, and each next one for the last.
void vgpu_make_tail(vgpu_member *child) {
    vgpu_member *parent = child->parent;
    child->is_tail = true;
    if (parent->last_tail) {
        vgpu_follow_sibling(child, parent->last_tail);
    } else {
        parent->first_tail = child;
        child->unfinished++;
    }
    parent->last_tail = child;
}

void vgpu_add_child(vgpu_family *family, vgpu_member *child) {
    *(child->is_tail ? &child->parent->open_tails : &child->parent->open_children) += 1;
    family->may_be_pending += child->grid.kernel != NULL;
    if (!child->unfinished)
        make_ready(family, child);
}

static void pass_on(vgpu_family *family, const vgpu_member *earlier, vgpu_member *follower) {
    vgpu_vector_join(&follower->before, earlier->after);
    if (!--follower->unfinished)
        make_ready(family, follower);
}

static void complete(vgpu_device *device, vgpu_family *family, vgpu_member *member) {
    member->is_complete = true;
    for (const vgpu_edge *edge = member->followers; edge; edge = edge->next)
        pass_on(family, member, edge->follower);
    for (vgpu_member *child = member->latest_child, *older; child; child = older) {
        older = child->older_sibling;
        free_member(device, child);
    }
    vgpu_member *parent = member->parent;
    if (!parent)
        return;
    vgpu_vector_join(&parent->after, member->after);
    parent->completed_launches += member->completed_launches + (member->grid.kernel != NULL);
    *(member->is_tail ? &parent->open_tails : &parent->open_children) -= 1;
}

// Its threads are done, which may complete it, and then its ancestors.
static void take_exit(vgpu_device *device, vgpu_family *family, vgpu_member *member) {
    member->has_exited = true;
    vgpu_forget_handles_of(device, member);
    vgpu_vector_join(&member->after, member->before);
    if (member->grid.kernel)
        vgpu_add_whole_launch(&member->after, member->grid.began);
    for (; member && member->has_exited && !member->open_children; member = member->parent) {
        if (member->first_tail)
            pass_on(family, member, member->first_tail);
        member->first_tail = NULL;
        if (member->open_tails)
            return;
        complete(device, family, member);
    }
}

// The work takes on the member's name, place and lineage for as long as that runs.
static void stand_for(vgpu_work *work, const vgpu_member *member) {
    work->name = vgpu_describe_kernel(member->grid.kernel)->name;
    work->place = member->place;
    work->lineage_number = member->lineage_number;
}

static vgpu_turn give_turn(vgpu_device *device, vgpu_work *work, vgpu_family *family,
                           vgpu_member *member) {
    const bool is_first_turn = !member->grid.launch;
    vgpu_member *parent = member->parent;
    if (!member->grid.kernel)
        return WORK_FINISHED;
    stand_for(work, member);
    if (is_first_turn && parent) {
        work->clock = family->waited;
        member->grid.ancestry.root = family->root->grid.began;
        member->grid.ancestry.parent = parent->grid.began;
        member->grid.ancestry.before = member->before;
    }
    if (is_first_turn && parent && member->is_tail) {
        family->may_be_pending -= parent->completed_launches;
        parent->completed_launches = 0;
    }
    family->running = member;
    const vgpu_turn turn = vgpu_give_grid_turn(device, work, &member->grid);
    member->lineage_number = work->lineage_number;
    if (is_first_turn && parent)
        vgpu_lineage_add_parent(device, work, parent->lineage_number);
    if (turn == WORK_FINISHED)
        vgpu_lineage_end(device, work);
    stand_for(work, family->root);
    work->lineage_number = 0;
    return turn;
}

vgpu_turn vgpu_run_family(vgpu_device *device, vgpu_work *work, vgpu_family *family) {
    vgpu_turn most = WORK_STUCK;
    // A member that is stuck may first have released another, so each gets a second turn.
    for (uint64_t idle_turns = 0; idle_turns < 2 * family->ready_count; idle_turns++) {
        vgpu_member *member = TAILQ_FIRST(&family->ready);
        TAILQ_REMOVE(&family->ready, member, in_ready);
        family->latest_ready = NULL;
        const vgpu_turn turn = give_turn(device, work, family, member);
        if (device->fault || device->stopped)
            return WORK_FINISHED;
        if (turn != WORK_FINISHED) {
            TAILQ_INSERT_TAIL(&family->ready, member, in_ready);
            most = MAX(most, turn);
            continue;
        }
        family->ready_count--;
        take_exit(device, family, member);
        most = WORK_ADVANCED;
        idle_turns = 0;
    }
    return family->ready_count ? most : WORK_FINISHED;
}

void vgpu_free_family(vgpu_device *device, vgpu_work *work, vgpu_family *family) {
    vgpu_member *member;
    LIST_FOREACH (member, &family->members, in_family) {
        if (!member->grid.launch)
            continue;
        stand_for(work, member);
        vgpu_abandon_grid(device, work, &member->grid);
        stand_for(work, family->root);
        work->lineage_number = 0;
    }
    for (vgpu_member *each = LIST_FIRST(&family->members), *next; each; each = next) {
        next = LIST_NEXT(each, in_family);
        free_member(device, each);
    }
    free(family);
}
