// Mistakes with textures, surfaces and the driver API.
#include <cuda.h>

#include "cases.cuh"

// A CUDA array of 8 x 4 floats, with a texture and a surface over it.
struct Picture {
    cudaArray_t array;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;

    explicit Picture(int filled_rows = 4, cudaTextureFilterMode filter = cudaFilterModePoint) {
        const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        const float zeros[4][8] = {};
        cudaMallocArray(&array, &format, 8, 4, cudaArraySurfaceLoadStore);
        cudaMemcpy2DToArray(array, 0, 0, zeros, 32, 32, filled_rows, cudaMemcpyHostToDevice);
        cudaResourceDesc resource = {};
        cudaTextureDesc sampling = {{}, filter};
        resource.res.array.array = array;
        cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
        cudaCreateSurfaceObject(&surface, &resource);
    }
    ~Picture() {
        cudaDestroyTextureObject(texture);
        cudaDestroySurfaceObject(surface);
        cudaFreeArray(array);
    }
};

template <class T> cudaTextureObject_t texture_over(T *memory, size_t count) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {memory, cudaCreateChannelDesc<T>(), count * sizeof(T)};
    const cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    return texture;
}

// Reading first and then writing is right, even in place.
__global__ void update_in_place(cudaTextureObject_t texture, float *values, float *out) {
    FORGOTTEN(out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x ^ 1));
    __syncthreads();
    values[threadIdx.x] = 2; // error: race "no barrier or fence"
    __syncthreads();
    MISTAKE(out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x ^ 1), ); // error: race
}
CASE(fetch_of_what_the_kernel_wrote) {
    Array<float> values(32), out(32);
    update_in_place<<<1, 32>>>(texture_over<float>(values, 32), values, out);
}

// Halfway between two texels, a fetch reads both. At a texel's centre it reads that one alone.
__global__ void smooth_in_place(cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
    const int x = blockIdx.x;
    const float value = tex2D<float>(texture, x + MISTAKE(1, 0.5f), 0.5f); // error: race
    surf2Dwrite(value, surface, 4 * x, 0); // error: race "texel (1, 0) of `array`"
}
CASE(filter_reaches_another_blocks_texel) {
    Picture picture(4, cudaFilterModeLinear);
    smooth_in_place<<<8, 1>>>(picture.texture, picture.surface);
}

__global__ void read_back(cudaSurfaceObject_t surface, float *out) {
    surf2Dwrite(1.f, surface, 4 * threadIdx.x, 0);                                 // warning: race
    out[threadIdx.x] = surf2Dread<float>(surface, 4 * threadIdx.x, MISTAKE(0, 1)); // warning: race
}
CASE(surface_read_of_what_the_thread_wrote) {
    Picture picture;
    read_back<<<1, 8>>>(picture.surface, Array<float>(8));
}

__global__ void copy_rows(cudaTextureObject_t texture, float *out) {
    const float value =
        tex2D<float>(texture, threadIdx.x, blockIdx.x); // warning: uninitialized "texel (0, 3)"
    out[thread_index()] = value;
}
CASE(texels_that_nothing_wrote) {
    Picture picture(MISTAKE(3, 4));
    copy_rows<<<4, 8>>>(picture.texture, Array<float>(32));
}

__global__ void sample_late(cudaTextureObject_t texture, float *out) {
    *out = tex1Dfetch<float>(texture, 0); // error: api "has been destroyed"
}
CASE(destroyed_texture) {
    Array<float> values(8), out(1);
    const cudaTextureObject_t texture = texture_over<float>(values, 8);
    MISTAKE(cudaDestroyTextureObject(texture), );
    sample_late<<<1, 1>>>(texture, out);
    FORGOTTEN(cudaDestroyTextureObject(texture));
}

__global__ void sample_freed(cudaTextureObject_t texture, float *out) {
    *out = tex2D<float>(texture, 2, 1); // error: out-of-bounds "texel (2, 1)" "after it was freed"
}
CASE(freed_array) {
    Picture picture;
    MISTAKE(cudaFreeArray(picture.array), );
    sample_freed<<<1, 1>>>(picture.texture, Array<float>(1));
    MISTAKE(picture.array = nullptr, );
}

// Past the end of its texture, tex1Dfetch gives 0 by definition.
__global__ void fetch_all(cudaTextureObject_t texture, float *out) {
    out[threadIdx.x] =
        tex1Dfetch<float>(texture, threadIdx.x); // error: out-of-bounds "past its end"
}
CASE(texture_longer_than_its_memory) {
    Array<float> values(8);
    fetch_all<<<1, 32>>>(texture_over<float>(values, MISTAKE(32, 8)), Array<float>(32));
}

__global__ void fetch_first(cudaTextureObject_t texture, float *out) {
    *out = MISTAKE(tex1D, tex1Dfetch)<float>(texture, 0); // error: api "tex1D on a" "linear memory"
}
CASE(fetch_for_another_resource) {
    Array<float> values(8);
    fetch_first<<<1, 1>>>(texture_over<float>(values, 8), Array<float>(1));
}

__global__ void fetch_byte(cudaTextureObject_t texture, float *out) {
    *out = tex1Dfetch<MISTAKE(float, unsigned char)>(texture, 1); // warning: api "8-bit integers"
}
CASE(integers_fetched_as_floats) {
    Array<unsigned char> bytes(8);
    fetch_byte<<<1, 1>>>(texture_over<unsigned char>(bytes, 8), Array<float>(1));
}

__global__ void paint_one(cudaSurfaceObject_t surface) {
    surf2Dwrite(1.f, surface, 0, 0); // error: api "a texture object as a surface"
}
CASE(texture_for_a_surface) {
    Picture picture;
    paint_one<<<1, 1>>>(MISTAKE(picture.texture, picture.surface));
}

__global__ void paint_column(cudaSurfaceObject_t surface) {
    const auto mode = MISTAKE(cudaBoundaryModeTrap, cudaBoundaryModeZero);
    surf2Dwrite(1.f, surface, 0, threadIdx.x, mode); // error: out-of-bounds "row 4 of a surface"
}
CASE(surface_without_a_guard) {
    Picture picture;
    paint_column<<<1, 8>>>(picture.surface);
}

__global__ void paint_row(cudaSurfaceObject_t surface) {
    surf2Dwrite(1.f, surface, threadIdx.x * MISTAKE(1, 4), 0); // error: misaligned "in bytes"
}
CASE(surface_x_in_elements) {
    Picture picture;
    paint_row<<<1, 8>>>(picture.surface);
}

__global__ void sample_early(cudaTextureObject_t texture, float *out) {
    *out = tex2D<float>(texture, 0, 0); // error: race "stream"
}
CASE(array_copied_in_another_stream) {
    Picture picture;
    Array<float> row(8), out(1);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, MISTAKE(cudaStreamNonBlocking, cudaStreamDefault));
    cudaMemcpy2DToArrayAsync(picture.array, 0, 0, row, 32, 32, 1, cudaMemcpyDefault, stream);
    sample_early<<<1, 1>>>(picture.texture, out);
    cudaStreamDestroy(stream);
}

CASE(array_copy_too_wide) {
    Picture picture;
    cudaMemcpy3DParms copy = {picture.array, {}, {}, nullptr, {}, {new float[32], 128, 8, 1}};
    copy.extent = {MISTAKE(8 * sizeof(float), 8), 1, 1};
    copy.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&copy); // error: api "32 bytes in a row"
}

CASE(leaked_array) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t lost;
    cudaMallocArray(&lost, &format, 8, 4); // warning: leak "`lost`" "cudaFreeArray"
    FORGOTTEN(cudaFreeArray(lost));
}

CASE(driver_not_started) {
    int count;
    FORGOTTEN(cuInit(0));
    cuDeviceGetCount(&count); // error: api "cuDeviceGetCount failed" "cuInit"
}

// Its end frees what it holds, so nothing leaks.
struct Context {
    CUcontext handle;
    Context() {
        cuInit(0);
        cuDevicePrimaryCtxRetain(&handle, 0);
        cuCtxPushCurrent(handle);
    }
    ~Context() {
        cuDevicePrimaryCtxRelease(0);
    }
};

CASE(no_current_context) {
    Context context;
    CUdeviceptr memory;
    MISTAKE(cuCtxPopCurrent(nullptr), );
    cuMemAlloc(&memory, 4); // error: api "cuMemAlloc failed" "no current context"
}

static const char MODULE[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                             ".visible .entry _Z4workPi(.param .u64 out) { ret; }"
                             ".visible .entry rest(.param .u64 out) { ret; }";

CASE(mangled_kernel_name) {
    Context context;
    CUmodule module;
    CUfunction work;
    cuModuleLoadData(&module, MODULE);
    cuModuleGetFunction(&work, module, MISTAKE("work", "_Z4workPi")); // error: api "mangles"
}

CASE(launch_after_unloading) {
    Context context;
    CUmodule module;
    CUfunction work;
    void *out = nullptr, *arguments[] = {&out};
    cuModuleLoadData(&module, MODULE);
    cuModuleGetFunction(&work, module, "rest");
    MISTAKE(cuModuleUnload(module), );
    cuLaunchKernel(work, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0); // error: api "has been unloaded"
}

__global__ void touch(int *value) {
    *value = 1; // error: out-of-bounds "cuMemSetAccess"
}
CASE(mapping_without_access) {
    Context context;
    const size_t page = 2 << 20;
    const CUmemAllocationProp properties = {
        CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    [[maybe_unused]] const CUmemAccessDesc access = {properties.location,
                                                     CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr address;
    cuMemAddressReserve(&address, page, 0, 0, 0);
    cuMemCreate(&memory, page, &properties, 0);
    cuMemMap(address, page, 0, memory, 0);
    FORGOTTEN(cuMemSetAccess(address, page, &access, 1));
    touch<<<1, 1>>>((int *)address);
    cuMemUnmap(address, page);
    cuMemRelease(memory);
}
