// Graphs as the program builds them. A node holds the command that a direct call would have sent.
// Everything here needs the lock of client/core/call.h.
#ifndef VGPU_CLIENT_GRAPHS_GRAPH_H
#define VGPU_CLIENT_GRAPHS_GRAPH_H

#include "base/map.h"
#include "base/room.h"
#include "client/core/connection.h"
#include "client/graphs/layouts.h"
#include "client/graphs/objects.h"
#include "protocol/graphs.h"

typedef struct vgpu_graph vgpu_graph;
typedef struct vgpu_graph_node vgpu_graph_node;

// An array that grows. A zeroed one is empty.
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, room;                                                                        \
    }
#define APPEND(list, ...)                                                                          \
    ((list).items = vgpu_with_room((list).items, (list).count + 1, &(list).room,                   \
                                   sizeof(__typeof__(*(list).items))),                             \
     (list).items[(list).count++] = (__VA_ARGS__))

enum { VGPU_MOST_HINTS = 32 };

// What a node does.
typedef struct {
    int type; // a cudaGraphNodeType
    vgpu_command command;
    uint8_t *payload;                      // a kernel's arguments
    LIST_OF(vgpu_graph *) bodies;          // a child graph, or a conditional node's
    union cudaLaunchAttributeValue *hints; // NULL, or a kernel's attributes that change no result
    // What the program gave, as far as the command does not say it.
    union {
        struct {
            struct cudaMemcpy3DParms given;
            enum cudaMemoryType to, from;
        } copy;
        struct cudaMemsetParams fill;
        struct {
            uint32_t default_value;
            bool has_default;
        } condition;
    };
} vgpu_node_content;

typedef struct {
    vgpu_graph_node *node; // at its other end
    vgpu_edge_data data;
} vgpu_edge;

typedef LIST_OF(vgpu_edge) vgpu_edges;

struct vgpu_graph_node {
    void *handle;
    void *original; // the handle of the node that it is a clone of
    vgpu_graph *graph;
    vgpu_node_content content;
    vgpu_edges before, after;
    bool is_disabled;
    vgpu_arena lent; // arrays that calls have given the program
    void **lent_arguments;
    uint32_t lent_kernel;
    size_t scratch; // for one walk through the graph
};

struct vgpu_graph {
    void *handle;
    vgpu_graph_node *owner;           // NULL unless it is a child graph or a body
    LIST_OF(vgpu_graph_node *) nodes; // in the order of creation
    vgpu_map by_original;
    vgpu_references references;
    uint32_t unused_conditions;
    void *executable; // the handle of the latest that was made from it
    bool is_being_captured;
};

vgpu_graph *vgpu_create_graph(void);
void vgpu_destroy_graph(vgpu_graph *graph);
vgpu_graph *vgpu_clone_graph(const vgpu_graph *graph);

// They fail while a stream is being captured into the graph, or into one within it.
cudaError_t vgpu_check_destructible(const vgpu_graph *graph);
cudaError_t vgpu_check_content_destructible(const vgpu_node_content *content);

// They fail, with a finding, unless the handle is a live one of that kind.
cudaError_t vgpu_find_graph(cudaGraph_t handle, vgpu_graph **graph);
cudaError_t vgpu_find_node(cudaGraphNode_t handle, vgpu_graph_node **node);
cudaError_t vgpu_find_node_in(const vgpu_graph *graph, cudaGraphNode_t handle,
                              vgpu_graph_node **node);
cudaError_t vgpu_check_node_type(const vgpu_graph_node *node, int type);

// In the clone or a graph within it. NULL if it has none.
vgpu_graph_node *vgpu_clone_of_node(const vgpu_graph *clone, cudaGraphNode_t original);

typedef struct {
    const cudaGraphNode_t *nodes;
    const vgpu_edge_data *data; // or NULL
    size_t count;
} vgpu_dependencies;

// Fails unless they are different nodes of the graph.
cudaError_t vgpu_check_dependencies(const vgpu_graph *graph, vgpu_dependencies after);

// Takes over the content. The dependencies have been checked.
vgpu_graph_node *vgpu_add_node(vgpu_graph *graph, vgpu_node_content content,
                               vgpu_dependencies after);
void vgpu_destroy_node(vgpu_graph_node *node);

// Takes over the content. The node is still the one that was added at its old line.
void vgpu_replace_content(vgpu_graph_node *node, vgpu_node_content content);
void vgpu_free_content(vgpu_node_content *content);

bool vgpu_is_ordinary_edge(vgpu_edge_data data);

// Takes the types of the nodes at its ends.
cudaError_t vgpu_check_edge_data(int from, int to, vgpu_edge_data data);

bool vgpu_has_edge(const vgpu_graph_node *from, const vgpu_graph_node *to);
void vgpu_add_edge(vgpu_graph_node *from, vgpu_graph_node *to, vgpu_edge_data data);
void vgpu_remove_edge(vgpu_graph_node *from, vgpu_graph_node *to);

// Sets `scratch` to 1 in those nodes and their ancestors, and to 0 in the graph's others.
void vgpu_mark_ancestors(const vgpu_graph *graph, vgpu_dependencies of);

// These two also look in the graphs within it.
bool vgpu_has_memory_nodes(const vgpu_graph *graph);
bool vgpu_has_conditional_nodes(const vgpu_graph *graph);

// Such as "kernel".
const char *vgpu_node_type_name(int type);

#endif
