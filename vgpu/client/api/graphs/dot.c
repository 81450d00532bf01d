// A graph in Graphviz's DOT language. Each node shows its kind, its line and its size.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "client/core/registry.h"
#include "client/graphs/graph.h"

// It is unique in the program, and the same on every run.
static uint32_t number_of(const void *handle) {
    return (uint32_t)(uintptr_t)handle;
}

static void print_details(FILE *file, const vgpu_command *command) {
    static const char *const CONDITIONALS[] = {"IF", "WHILE", "SWITCH"};
    const vgpu_launch_shape *shape = &command->launch;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        if (vgpu_kernel_numbered(shape->kernel))
            fprintf(file, "\\n%s", vgpu_kernel_numbered(shape->kernel)->name);
        fprintf(file, "\\ngrid %u x %u x %u, block %u x %u x %u", shape->grid[0], shape->grid[1],
                shape->grid[2], shape->block[0], shape->block[1], shape->block[2]);
        break;
    case COMMAND_COPY:
    case COMMAND_FILL:
        fprintf(file, "\\n%" PRIu64 " bytes", vgpu_box_bytes(command->copy.size));
        break;
    case COMMAND_ALLOCATE:
        fprintf(file, "\\n%" PRIu64 " bytes", command->memory.size);
        break;
    case COMMAND_CONDITIONAL:
        fprintf(file, "\\n%s", CONDITIONALS[command->conditional.kind]);
        break;
    default:
        break;
    }
}

static void print_graph(FILE *file, const vgpu_graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const vgpu_graph_node *node = graph->nodes.items[i];
        const vgpu_node_content *content = &node->content;
        fprintf(file, "node_%u [label=\"%s, line %d", number_of(node->handle),
                vgpu_node_type_name(content->type), content->command.at.line);
        print_details(file, &content->command);
        fputs("\"];\n", file);
        for (size_t k = 0; k < node->before.count; k++)
            fprintf(file, "node_%u -> node_%u;\n", number_of(node->before.items[k].node->handle),
                    number_of(node->handle));
        for (size_t k = 0; k < content->bodies.count; k++) {
            fprintf(file, "subgraph cluster_%u {\nlabel=\"graph %zu of the %s node, line %d\";\n",
                    number_of(content->bodies.items[k]->handle), k,
                    vgpu_node_type_name(content->type), content->command.at.line);
            print_graph(file, content->bodies.items[k]);
            fputs("}\n", file);
        }
    }
}

// The flags, which choose among details, are not read.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char *path) {
    static const vgpu_failure unwritable = {cudaErrorOperatingSystem, SEVERITY_WARNING,
                                            "Give a path in a folder that the program may write."};
    DEVICE_CALL();
    REQUIRE(path != NULL);
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    FILE *file = fopen(path, "we");
    if (file) {
        fputs("digraph {\nnode [shape=box];\n", file);
        print_graph(file, graph);
        fputs("}\n", file);
    }
    if (!file || fclose(file) != 0)
        return vgpu_fail(&unwritable, "the file cannot be written: %s", strerror(errno));
    return cudaSuccess;
}
