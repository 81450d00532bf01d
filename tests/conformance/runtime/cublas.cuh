// Prints what cuBLAS calls return.
#pragma once

#include <cublas_v2.h>
#include <unistd.h>

#include "show.cuh"

#define STATUS(...) printf("%s: %s\n", #__VA_ARGS__, cublasGetStatusName(__VA_ARGS__))

// NVIDIA's library complains of some bad arguments on stdout, in words that vary with its version.
template <class Call> cublasStatus_t muted(Call call) {
    fflush(stdout);
    int real = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    cublasStatus_t status = call();
    fflush(stdout);
    dup2(real, STDOUT_FILENO);
    close(real);
    return status;
}

#define REFUSED(...)                                                                               \
    printf("%s: %s\n", #__VA_ARGS__, cublasGetStatusName(muted([&] { return __VA_ARGS__; })))
