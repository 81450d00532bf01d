/* CUDA's headers go by the C library's version. */
#include_next <features.h>
#undef __GLIBC_MINOR__
#define __GLIBC_MINOR__ 42
