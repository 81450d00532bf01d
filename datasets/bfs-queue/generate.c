#include "support/dataset.h"
#include "support/random.h"

typedef enum { GLOBAL_QUEUE = 2, BLOCK_QUEUES = 3 } queue_mode;

typedef struct {
    int nodes, frontier_length;
    int32_t *edge_starts, *neighbours, *visited, *frontier;
} search;

// A quarter of the nodes are visited, and the frontier is some of those.
static search random_search(int nodes, int frontier_length, int most_neighbours) {
    int32_t *order = counting_numbers(nodes), *visited = new_integers(nodes);
    choose_to_front(order, nodes, nodes);
    for (int i = 0; i < nodes / 4; i++)
        visited[order[i]] = 1;

    int last = order[frontier_length - 1];
    int32_t *starts = new_integers(nodes + 1);
    for (int node = 0; node < nodes; node++)
        starts[node + 1] = starts[node] + random_integer(node == last, most_neighbours);
    int32_t *neighbours = new_integers(starts[nodes]);
    for (int edge = 0; edge < starts[nodes]; edge++)
        neighbours[edge] = order[random_integer(0, nodes - 2)];
    neighbours[starts[last + 1] - 1] = order[nodes - 1]; // only the very last edge leads here
    return (search){nodes, frontier_length, starts, neighbours, visited, order};
}

// Returns how many nodes were new.
static int expand(const search *state) {
    int found = 0;
    for (int i = 0; i < state->frontier_length; i++) {
        const int32_t *edges = state->edge_starts + state->frontier[i];
        for (int edge = edges[0]; edge < edges[1]; edge++) {
            found += !state->visited[state->neighbours[edge]];
            state->visited[state->neighbours[edge]] = 1;
        }
    }
    return found;
}

static void add_dataset(queue_mode mode, int nodes, int frontier_length, int most_neighbours) {
    begin_dataset("%d nodes, frontier of %d, %s", nodes, frontier_length,
                  mode == GLOBAL_QUEUE ? "global queue" : "block queues");
    search state = random_search(nodes, frontier_length, most_neighbours);
    save_flag("input0.raw", mode);
    save_integers("input1.raw", state.edge_starts, nodes + 1);
    save_integers("input2.raw", state.neighbours, state.edge_starts[nodes]);
    save_integers("input3.raw", state.visited, nodes);
    save_integers("input4.raw", state.frontier, frontier_length);
    record_number("found", expand(&state));
    record_number("mode", mode);
    save_integers("output.raw", state.visited, nodes);
}

void generate_datasets(void) {
    add_dataset(GLOBAL_QUEUE, 8, 1, 3);
    add_dataset(BLOCK_QUEUES, 8, 1, 3);
    add_dataset(GLOBAL_QUEUE, 1100, 257, 6);
    add_dataset(BLOCK_QUEUES, 1100, 257, 6);
    add_dataset(GLOBAL_QUEUE, 6000, 1300, 8);
    add_dataset(BLOCK_QUEUES, 6000, 1300, 8);
    // One block finds more nodes than its queue is likely to hold.
    add_dataset(BLOCK_QUEUES, 8000, 250, 48);
}

void generate_large_dataset(void) {
    add_dataset(BLOCK_QUEUES, shrunk(1 << 22, 1), shrunk(1 << 19, 1), 12);
}
