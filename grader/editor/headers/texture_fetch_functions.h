// CUDA 12 dropped this header, which older versions of clang still ask for.
