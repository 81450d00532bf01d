// What `wb exec` tells its hook and its adapter. Only the environment reaches every process:
// Python's subprocess and mpirun close inherited descriptors.
#pragma once

// A temporary folder that holds the entries below. Without it, the hook does nothing.
#define EXEC_FOLDER_VARIABLE "WB_EXEC"
#define EXEC_LIBRARIES "lib"   // links to our libraries, under every name that NVIDIA's have
#define EXEC_RUNTIME "runtime" // links to libcudart alone
#define EXEC_HEADERS "include" // a link to the toolkit's headers
#define EXEC_ADAPTER "adapter" // a link to the adapter
#define EXEC_REPORTS "reports"

// The id of the process whose arguments have been adapted, so that the hook lets it start.
#define EXEC_ADAPTED_VARIABLE "WB_EXEC_ADAPTED"
