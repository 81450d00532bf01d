// Makes what a node does from the program's parameters, or from a captured command, and checks it
// as the call itself would be checked.
#ifndef VGPU_CLIENT_GRAPHS_CONTENTS_H
#define VGPU_CLIENT_GRAPHS_CONTENTS_H

#include "client/graphs/graph.h"

// For a new node of the graph. It fills in the parameters' results, such as an allocation's
// address.
cudaError_t vgpu_make_content(vgpu_graph *graph, vgpu_node_params *params,
                              vgpu_node_content *content);

// For other parameters of a node that exists, which keeps its attributes.
cudaError_t vgpu_remake_content(const vgpu_graph_node *node, const vgpu_node_params *params,
                                vgpu_node_content *content);

// For device work (protocol/graphs.h), a host function, or an event's record or wait. The reply is
// the one that the command's caller expects. Unless it is a success with no values, which is how a
// library refuses its arguments, there is no content.
vgpu_reply vgpu_content_of_command(const vgpu_command *command, const void *payload,
                                   vgpu_node_content *content);

// The node's parameters. Arrays among them last as long as the node.
vgpu_node_params vgpu_params_of(vgpu_graph_node *node);

// Has the device check the content's command, which is device work.
vgpu_reply vgpu_check_content(vgpu_node_content *content);

// memory.c. The command is a COMMAND_ALLOCATE, and gets its address.
cudaError_t vgpu_make_allocation(const vgpu_graph *graph, vgpu_command command,
                                 vgpu_node_content *content);
cudaError_t vgpu_make_free(const vgpu_graph *graph, vgpu_command command,
                           vgpu_node_content *content);

// conditions.c
cudaError_t vgpu_create_condition(vgpu_graph *graph, uint32_t default_value, bool has_default,
                                  uint64_t *handle);
cudaError_t vgpu_make_conditional(const vgpu_graph *graph, const vgpu_conditional_params *params,
                                  vgpu_node_content *content);

#endif
