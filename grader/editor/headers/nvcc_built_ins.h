// For clangd alone: what nvcc declares in every CUDA file, and clang does not. Each is a template,
// so that it yields to the real function where a version of clang has one.
#pragma once

template <class A, class B> __host__ auto min(A a, B b) -> decltype(a + b);
template <class A, class B> __host__ auto max(A a, B b) -> decltype(a + b);

template <class T> __device__ T __reduce_add_sync(unsigned mask, T value);
template <class T> __device__ T __reduce_min_sync(unsigned mask, T value);
template <class T> __device__ T __reduce_max_sync(unsigned mask, T value);
template <class T> __device__ T __reduce_and_sync(unsigned mask, T value);
template <class T> __device__ T __reduce_or_sync(unsigned mask, T value);
template <class T> __device__ T __reduce_xor_sync(unsigned mask, T value);
