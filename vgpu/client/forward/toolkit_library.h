// NVIDIA's compilers, NVRTC and nvJitLink, need no GPU, so wb uses them as they are.
#ifndef VGPU_CLIENT_FORWARD_TOOLKIT_LIBRARY_H
#define VGPU_CLIENT_FORWARD_TOOLKIT_LIBRARY_H

// Loads NVIDIA's library of this name, such as libnvrtc, and our own version, passing over any of
// wb's; NULL if there is none. It looks where the program looks for its own libraries, and then in
// CUDA_HOME.
void *vgpu_open_toolkit_library(const char *name);

#endif
