// Runs a grid: one block at a time, but a block that spins lets the next ones start.
#include "exec/events.h"

enum {
    MOST_RESIDENT_BLOCKS = VGPU_MULTIPROCESSORS * VGPU_BLOCKS_PER_MULTIPROCESSOR,
    MOST_RESIDENT_THREADS = VGPU_MULTIPROCESSORS * VGPU_THREADS_PER_MULTIPROCESSOR,
    GRID_WORKSPACE_BYTES = 32,
};

vgpu_limits vgpu_device_limits = {.heap_bytes = 8 << 20, .patience_seconds = 20};

// Static, so that it outlives a longjmp. Blocks past `running` are finished and can be reused.
static struct {
    vgpu_block *blocks[MOST_RESIDENT_BLOCKS];
    uint32_t running, prepared;
    vgpu_outcome outcome;
} resident;

_Noreturn void vgpu_stop(const vgpu_warp *warp, vgpu_outcome outcome) {
    resident.outcome = outcome;
    vgpu_on_block_paused(warp->block);
    longjmp(warp->block->run->stop, 1);
}

void vgpu_run_unsupported(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    (void)mask;
    vgpu_set_unsupported_feature(instruction->detail, "");
    vgpu_stop(warp, VGPU_UNSUPPORTED);
}

// Returns whether the block is still running, and so still at this position.
static bool advance(uint32_t position) {
    vgpu_block *block = resident.blocks[position];
    bool finished = vgpu_advance_block(block);
    vgpu_on_block_paused(block);
    if (finished) {
        vgpu_watch_block_finish();
        resident.blocks[position] = resident.blocks[--resident.running];
        resident.blocks[resident.running] = block;
    }
    return !finished;
}

static void start_block(vgpu_run *run, uint64_t index) {
    if (resident.running == resident.prepared)
        resident.blocks[resident.prepared++] = vgpu_prepare_block(run);
    vgpu_start_block(resident.blocks[resident.running++], index);
    advance(resident.running - 1);
}

static void run_grid(vgpu_run *run) {
    uint32_t room = MOST_RESIDENT_THREADS / run->block_threads;
    room = room < MOST_RESIDENT_BLOCKS ? room : MOST_RESIDENT_BLOCKS;
    for (uint64_t next = 0; next < run->grid_blocks || resident.running;) {
        uint32_t before = resident.running;
        for (uint32_t position = 0; position < resident.running; position += advance(position))
            vgpu_on_block_resumed(resident.blocks[position]);
        // Twice as many each round, so that a grid-wide barrier fills in linear time.
        uint32_t wanted = resident.running < before ? before : 2 * before + 1;
        for (uint32_t starts = wanted - resident.running;
             starts && resident.running < room && next < run->grid_blocks; starts--)
            start_block(run, next++);
    }
}

static void copy_arguments(const vgpu_kernel *kernel, void **arguments) {
    for (uint32_t i = 0; i < kernel->facts.parameter_count; i++) {
        vgpu_extent extent = kernel->main->variables[i];
        memcpy(kernel->parameters->bytes + extent.offset, arguments[i], extent.size);
    }
}

static uint64_t fresh_grid_workspace(void) {
    static vgpu_region *workspace;
    if (!workspace || !workspace->bytes)
        workspace =
            vgpu_needed(vgpu_allocate(REGION_VARIABLE, GRID_WORKSPACE_BYTES, (vgpu_place){0}));
    memset(workspace->bytes, 0, workspace->size);
    return workspace->address;
}

vgpu_outcome vgpu_launch(vgpu_kernel *kernel, const vgpu_launch_request *request) {
    vgpu_run run = {
        .kernel = kernel,
        .request = request,
        .block_threads = request->block[0] * request->block[1] * request->block[2],
        .grid_blocks = (uint64_t)request->grid[0] * request->grid[1] * request->grid[2],
        .grid_workspace = request->cooperative ? fresh_grid_workspace() : 0,
    };
    copy_arguments(kernel, request->arguments);
    resident.running = 0;
    resident.outcome = VGPU_FINISHED;
    vgpu_watch_launch(kernel);
    vgpu_on_launch(&run);
    if (!setjmp(run.stop))
        run_grid(&run);
    vgpu_watch_launch(NULL);
    while (resident.prepared)
        vgpu_retire_block(resident.blocks[--resident.prepared]);
    return resident.outcome;
}
