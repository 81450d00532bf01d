// Device, pitched, managed, pinned and registered memory, and what a reset leaves of them.
// may find: api
#include "show.cuh"

__device__ int counter = 7;
__managed__ int shared_with_host = 5;

__global__ void add_index(int *values) {
    values[threadIdx.x] += threadIdx.x;
}

__global__ void advance() {
    counter++;
    shared_with_host *= 3;
}

static void describe(const char *name, void *pointer) {
    cudaPointerAttributes a;
    show(name, cudaPointerGetAttributes(&a, pointer));
    printf("type %d, device %d, on the device %d, on the host %d\n", a.type, a.device,
           a.devicePointer == pointer, a.hostPointer == pointer);
}

static void use_from_both_sides(const char *name, int *values) {
    for (int i = 0; i < 8; i++)
        values[i] = 100;
    add_index<<<1, 8>>>(values);
    SHOW(cudaDeviceSynchronize());
    print_ints(name, values, 8);
    describe(name, values + 1);
}

static void device_memory() {
    int *data, local = 0;
    SHOW(cudaMalloc(&data, 100));
    VALUE((uintptr_t)data % 256);
    describe("device", data + 1);
    describe("pageable", &local);
    SHOW(cudaFree(data + 1));
    SHOW(cudaFreeHost(data));
    SHOW(cudaFree(data));
    SHOW(cudaFree(data));
    SHOW(cudaFree(&local));
    SHOW(cudaFree(nullptr));
    SHOW(cudaMalloc(&data, 0));
    VALUE(data == nullptr);
    data = &local;
    SHOW(cudaMalloc(&data, size_t(1) << 50));
    VALUE(data == nullptr);
    SHOW(cudaMalloc(&data, size_t(-4)));
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMallocAsync(&data, 64, 0));
    SHOW(cudaFreeAsync(data, 0));
}

static void pitched_memory() {
    void *data;
    size_t pitch;
    for (size_t width : {1, 512, 513}) {
        SHOW(cudaMallocPitch(&data, &pitch, width, 3));
        VALUE(pitch);
        cudaFree(data);
    }
    SHOW(cudaMallocPitch(&data, &pitch, 16, 0));
    VALUE(data == nullptr);
    cudaPitchedPtr box;
    SHOW(cudaMalloc3D(&box, make_cudaExtent(40, 3, 2)));
    printf("pitch %zu, %zu x %zu\n", box.pitch, box.xsize, box.ysize);
    SHOW(cudaFree(box.ptr));
}

static void managed_memory() {
    int *data;
    SHOW(cudaMallocManaged(&data, 32));
    use_from_both_sides("managed", data);
#if CUDART_VERSION >= 13000
    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    show("prefetch", cudaMemPrefetchAsync(data, 32, device, 0));
#else
    int device = 0;
    show("prefetch", cudaMemPrefetchAsync(data, 32, device));
#endif
    SHOW(cudaMemAdvise(data, 32, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaStreamAttachMemAsync(0, data, 0, cudaMemAttachGlobal));
    SHOW(cudaFreeHost(data));
    SHOW(cudaFree(data));
    SHOW(cudaMallocManaged(&data, 0));
    SHOW(cudaMallocManaged(&data, 32, 0));
    shared_with_host++;
    advance<<<1, 1>>>();
    cudaDeviceSynchronize();
    VALUE(shared_with_host);
}

static void pinned_memory() {
    int *data, *alias, local;
    unsigned flags;
    SHOW(cudaHostAlloc(&data, 32, cudaHostAllocMapped | cudaHostAllocPortable));
    SHOW(cudaHostGetFlags(&flags, data));
    VALUE(flags);
    SHOW(cudaHostGetDevicePointer(&alias, data + 2, 0));
    VALUE(alias == data + 2);
    SHOW(cudaHostGetDevicePointer(&alias, &local, 0));
    use_from_both_sides("pinned", data);
    SHOW(cudaHostUnregister(data));
    SHOW(cudaFree(data));
    SHOW(cudaFreeHost(data));
    SHOW(cudaFreeHost(data));
    SHOW(cudaFreeHost(&local));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaMallocHost(&data, 0));
    VALUE(data == nullptr);
    SHOW(cudaHostAlloc(&data, 32, 0x100));
}

static void registered_memory() {
    int *data = (int *)aligned_alloc(4096, 8192);
    SHOW(cudaHostUnregister(data));
    SHOW(cudaHostRegister(data, 0, cudaHostRegisterDefault));
    SHOW(cudaHostRegister(data + 8, 64, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(data + 8, 64, cudaHostRegisterDefault));
    SHOW(cudaHostRegister(data + 12, 16, cudaHostRegisterDefault));
    use_from_both_sides("registered", data + 8);
    SHOW(cudaFreeHost(data + 8));
    SHOW(cudaHostUnregister(data + 8));
    describe("unregistered", data + 8);
    free(data);
}

static void reset() {
    int *data = on_device<int>(4), value;
    cudaMemcpyFromSymbol(&value, counter, sizeof value);
    VALUE(value);
    SHOW(cudaDeviceReset());
    SHOW(cudaFree(data));
    cudaMemcpyFromSymbol(&value, counter, sizeof value);
    VALUE(value);
}

int main() {
    device_memory();
    pitched_memory();
    managed_memory();
    pinned_memory();
    registered_memory();
    reset();
}
