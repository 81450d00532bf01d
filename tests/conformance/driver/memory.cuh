// The driver's memory: allocations, copies, fills, pointers' attributes, arrays and mappings.
#include "show.cuh"

static void allocations() {
    CUdeviceptr memory = 1, base;
    size_t size, pitch;
    void *host;
    unsigned flags;
    SHOW(cuMemAlloc(&memory, 0));
    SHOW(cuMemAlloc(&memory, size_t(1) << 50));
    SHOW(cuMemAllocPitch(&memory, &pitch, 100, 3, 5));
    SHOW(cuMemAllocPitch(&memory, &pitch, 100, 3, 4));
    VALUE(pitch);
    SHOW(cuMemGetAddressRange(&base, &size, memory + 700));
    VALUE(base == memory ? size : 0);
    SHOW(cuMemGetAddressRange(&base, &size, CUdeviceptr(&size)));
    SHOW(cuMemFree(memory + 4));
    SHOW(cuMemFree(memory));
    SHOW(cuMemFree(memory));
    SHOW(cuMemFree(0));
    SHOW(cuMemAllocHost(&host, 0));
    SHOW(cuMemHostAlloc(&host, 64, CU_MEMHOSTALLOC_PORTABLE));
    SHOW(cuMemHostGetFlags(&flags, host));
    VALUE(flags);
    SHOW(cuMemHostGetDevicePointer(&memory, host, 0));
    VALUE(memory == CUdeviceptr(host));
    SHOW(cuMemFreeHost(host));
    SHOW(cuMemAllocManaged(&memory, 64, 0));
    SHOW(cuMemAllocManaged(&memory, 0, CU_MEM_ATTACH_GLOBAL));
    SHOW(cuMemAllocAsync(&memory, 64, nullptr));
    SHOW(cuMemFreeAsync(memory, nullptr));
}

static void pointer_attributes() {
    CUdeviceptr pointers[4];
    CUcontext context;
    cuCtxGetCurrent(&context);
    cuMemAlloc(&pointers[0], 64);
    cuMemAllocManaged(&pointers[1], 64, CU_MEM_ATTACH_GLOBAL);
    cuMemAllocHost((void **)&pointers[2], 64);
    pointers[3] = CUdeviceptr(&context);
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_CONTEXT,
                                        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                        CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                        CU_POINTER_ATTRIBUTE_HOST_POINTER,
                                        CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                        CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                                        CU_POINTER_ATTRIBUTE_MAPPED};
    for (CUdeviceptr pointer : pointers)
        for (CUpointer_attribute attribute : attributes) {
            uint64_t values[2] = {};
            void *second = &values[1];
            int one = cuPointerGetAttribute(&values[0], attribute, pointer + 8);
            int many = cuPointerGetAttributes(1, &attribute, &second, pointer + 8);
            printf("attribute %d: %d %d,", attribute, one, many);
            for (uint64_t value : values)
                if (value == uint64_t(context))
                    printf(" context");
                else if (value - pointer <= 8)
                    printf(" pointer + %d", int(value - pointer));
                else
                    printf(" %d", int(value));
            printf("\n");
        }
    cuMemFree(pointers[0]), cuMemFree(pointers[1]), cuMemFreeHost((void *)pointers[2]);
}

static void fills_and_copies(int *counting) {
    CUdeviceptr a, b;
    int back[16] = {};
    cuMemAlloc(&a, 64);
    cuMemAlloc(&b, 64);
    SHOW(cuMemsetD32(a, 70000, 16));
    SHOW(cuMemsetD16Async(a + 2, 3, 3, nullptr));
    SHOW(cuMemsetD8(a + 8, 1, 2));
    SHOW(cuMemsetD2D32(a + 16, 16, 5, 2, 2));
    SHOW(cuMemsetD2D16(a + 48, 8, 258, 1, 2));
    print_ints("filled", a, 16);
    SHOW(cuMemsetD32(a + 2, 0, 1));
    SHOW(cuMemsetD16(a + 1, 0, 1));
    SHOW(cuMemsetD32(a, 0, 17));
    SHOW(cuMemsetD2D32(a, 6, 0, 1, 2));
    SHOW(cuMemsetD2D8(a, 4, 0, 8, 2));
    SHOW(cuMemcpyHtoD(a, counting, 64));
    SHOW(cuMemcpyHtoD(a, counting, 68));
    SHOW(cuMemcpyHtoD(CUdeviceptr(back), counting, 4));
    SHOW(cuMemcpyDtoDAsync(b, a, 64, nullptr));
    SHOW(cuMemcpy(CUdeviceptr(back), b + 8, 8));
    VALUE(back[1]);
    CUDA_MEMCPY2D rows = {4, 1, CU_MEMORYTYPE_HOST,   counting, 0, nullptr, 16,
                          8, 2, CU_MEMORYTYPE_DEVICE, nullptr,  b, nullptr, 16,
                          8, 2},
                  wrong;
    SHOW(cuMemcpy2D(&rows));
    print_ints("rows", b, 16);
    SHOW(wrong = rows, wrong.dstPitch = 4, cuMemcpy2D(&wrong));
    SHOW(wrong = rows, wrong.dstXInBytes = 12, wrong.dstY = 0, cuMemcpy2D(&wrong));
    SHOW(wrong = rows, wrong.srcMemoryType = CUmemorytype(0), cuMemcpy2D(&wrong));
    SHOW(wrong = rows, wrong.srcPitch = wrong.srcY = wrong.srcXInBytes = 0, cuMemcpy2D(&wrong));
    SHOW(wrong.Height = 1, cuMemcpy2D(&wrong));
    CUDA_MEMCPY3D box = {};
    box.srcMemoryType = CU_MEMORYTYPE_UNIFIED, box.srcDevice = a;
    box.dstMemoryType = CU_MEMORYTYPE_HOST, box.dstHost = back;
    box.srcPitch = 16, box.srcHeight = 2, box.srcXInBytes = 4, box.dstPitch = 8, box.dstHeight = 2;
    box.WidthInBytes = 8, box.Height = box.Depth = 2;
    SHOW(cuMemcpy3D(&box));
    printf("box: %d %d %d\n", back[0], back[2], back[7]);
    cuMemFree(a), cuMemFree(b);
}

__global__ void sample(cudaTextureObject_t texture, int *result) {
    *result = __float_as_int(tex1D<float>(texture, 0.3f));
}

static void arrays(int *counting) {
    CUarray array, other;
    CUDA_ARRAY_DESCRIPTOR line = {16, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4}, wrong;
    CUDA_ARRAY3D_DESCRIPTOR got;
    CUdeviceptr result;
    cuMemAlloc(&result, 64);
    SHOW(wrong = line, wrong.NumChannels = 3, cuArrayCreate(&array, &wrong));
    SHOW(wrong = line, wrong.Width = 0, cuArrayCreate(&array, &wrong));
    SHOW(cuArrayCreate(&array, &line));
    SHOW(cuArray3DGetDescriptor(&got, array));
    printf("%zu %zu %zu %d %u %u\n", got.Width, got.Height, got.Depth, got.Format, got.NumChannels,
           got.Flags);
    SHOW(cuArray3DCreate(&other, &got));
    SHOW(cuMemcpyHtoA(array, 0, counting, 64));
    SHOW(cuMemcpyHtoA(array, 4, counting, 64));
    SHOW(cuMemcpyAtoA(other, 0, array, 8, 16));
    SHOW(cuMemcpyAtoD(result, other, 4, 8));
    print_ints("from the array", result, 2);
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
    resource.res.array.hArray = array;
    for (int choice = 0; choice < 8; choice++) {
        CUDA_TEXTURE_DESC sampler = {}, kept = {};
        sampler.flags = choice & 3;
        sampler.filterMode = CUfilter_mode(choice >> 2);
        CUtexObject texture;
        printf("sampler %d: %d\n", choice,
               cuTexObjectCreate(&texture, &resource, &sampler, nullptr));
        sample<<<1, 1>>>(texture, (int *)result);
        print_ints("sampled", result, 1);
        cuTexObjectGetTextureDesc(&kept, texture);
        VALUE(kept.flags);
        cuTexObjectDestroy(texture);
    }
    SHOW(cuArrayDestroy(array));
    SHOW(cuArrayDestroy(other));
    SHOW(cuArrayDestroy(nullptr));
    cuMemFree(result);
}

__global__ void count_up(int *values) {
    values[threadIdx.x] = threadIdx.x;
}

static void mappings() {
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED}, kept;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle first, second, retained;
    CUdeviceptr range;
    unsigned long long flags;
    size_t unit;
    SHOW(cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    VALUE(unit);
    SHOW(cuMemAddressReserve(&range, 100, 0, 0, 0));
    SHOW(cuMemAddressReserve(&range, 4 * unit, 0, 0, 0));
    VALUE(range % unit);
    SHOW(cuMemCreate(&first, 100, &properties, 0));
    SHOW(cuMemCreate(&first, unit, &properties, 0));
    SHOW(cuMemCreate(&second, 2 * unit, &properties, 0));
    SHOW(cuMemGetAllocationPropertiesFromHandle(&kept, first));
    VALUE(kept.location.type);
    SHOW(cuMemsetD8(range, 0, 4));
    SHOW(cuMemSetAccess(range, unit, &access, 1));
    SHOW(cuMemMap(range + 512, unit, 0, first, 0));
    SHOW(cuMemMap(range, 2 * unit, 0, first, 0));
    SHOW(cuMemMap(range, unit, unit, second, 0));
    SHOW(cuMemMap(range, unit, 0, first, 0));
    SHOW(cuMemMap(range, 2 * unit, 0, second, 0));
    SHOW(cuMemMap(range + unit, 2 * unit, 0, second, 0));
    SHOW(cuMemRelease(second));
    SHOW(cuMemsetD8(range, 0, 4));
    SHOW(cuMemGetAccess(&flags, &access.location, range));
    VALUE(flags);
    SHOW(cuMemSetAccess(range, 3 * unit, &access, 1));
    SHOW(cuMemGetAccess(&flags, &access.location, range));
    VALUE(flags);
    count_up<<<1, 8>>>((int *)(range + unit) - 4);
    print_ints("across two", range + unit - 16, 8);
    SHOW(cuMemsetD32(range + unit - 8, 9, 4));
    print_ints("filled", range + unit - 16, 8);
    SHOW(cuMemsetD8(range + 3 * unit - 4, 0, 8));
    SHOW(cuMemRetainAllocationHandle(&retained, (void *)range));
    VALUE(retained == first);
    SHOW(cuMemRelease(retained));
    SHOW(cuMemFree(range));
    SHOW(cuMemAddressFree(range, 4 * unit));
    SHOW(cuMemUnmap(range + unit, unit));
    SHOW(cuMemUnmap(range, unit));
    SHOW(cuMemMap(range + 3 * unit, unit, 0, first, 0));
    SHOW(cuMemSetAccess(range + 3 * unit, unit, &access, 1));
    print_ints("moved", range + 4 * unit - 16, 4);
    SHOW(cuMemUnmap(range + unit, 3 * unit));
    SHOW(cuMemRelease(first));
    SHOW(cuMemAddressFree(range, unit));
    SHOW(cuMemAddressFree(range, 4 * unit));
}

static void memory() {
    int counting[32];
    for (int i = 0; i < 32; i++)
        counting[i] = i;
    allocations();
    pointer_attributes();
    fills_and_copies(counting);
    arrays(counting);
    mappings();
}
