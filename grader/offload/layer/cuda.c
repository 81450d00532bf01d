// Programs that began as a CUDA lab's template still wait for a CUDA device, which has no work.

int cudaDeviceSynchronize(void) {
    return 0;
}

int cudaThreadSynchronize(void) {
    return 0;
}
