// clang asks for this header in every CUDA file, and a toolkit without cuRAND lacks it.
