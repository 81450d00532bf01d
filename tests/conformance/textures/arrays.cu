// CUDA arrays, their copies, and the texture and surface objects over them, with their error codes.
// may find: api
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include "../runtime/show.cuh"

static const cudaChannelFormatDesc INTS = cudaCreateChannelDesc<int>();
static const cudaChannelFormatDesc FLOATS = cudaCreateChannelDesc<float>();
static const cudaMemcpyKind IN = cudaMemcpyHostToDevice, OUT = cudaMemcpyDeviceToHost,
                            WITHIN = cudaMemcpyDeviceToDevice;

static cudaArray_t new_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
    cudaArray_t array = nullptr;
    cudaMalloc3DArray(&array, &format, extent, flags);
    return array;
}

static void print_array(cudaArray_t array) {
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    if (cudaArrayGetInfo(&format, &extent, &flags, array) == cudaSuccess)
        printf("%zu x %zu x %zu of %d %d %d %d, kind %d, flags %u\n", extent.width, extent.height,
               extent.depth, format.x, format.y, format.z, format.w, format.f, flags);
}

static int try_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags) {
    cudaFreeArray(new_array(format, extent, flags));
    return cudaGetLastError();
}

static void formats() {
    const int widths[][4] = {{0, 0, 0, 0},    {8, 0, 0, 0},  {8, 8, 0, 0},     {8, 8, 8, 0},
                             {8, 8, 8, 8},    {16, 0, 0, 0}, {16, 16, 16, 16}, {32, 32, 0, 0},
                             {32, 32, 32, 0}, {64, 0, 0, 0}, {8, 16, 0, 0},    {8, 0, 8, 0},
                             {0, 8, 0, 0},    {24, 0, 0, 0}, {32, 32, 32, 32}};
    for (const int *w : widths) {
        printf("channels %d %d %d %d:", w[0], w[1], w[2], w[3]);
        for (int kind = 0; kind <= cudaChannelFormatKindNone; kind++) {
            auto format =
                cudaCreateChannelDesc(w[0], w[1], w[2], w[3], cudaChannelFormatKind(kind));
            printf(" %d", try_array(format, {4, 4, 0}, 0));
        }
        printf("\n");
    }
}

static void shapes() {
    const cudaExtent extents[] = {{0, 0, 0},      {0, 4, 0},      {4, 0, 0},       {4, 4, 0},
                                  {4, 0, 3},      {4, 4, 1},      {4, 4, 6},       {4, 5, 6},
                                  {4, 4, 12},     {4, 4, 7},      {32769, 0, 0},   {131072, 0, 0},
                                  {131073, 0, 0}, {131072, 1, 0}, {131073, 1, 0},  {1, 65536, 0},
                                  {1, 65537, 0},  {16384, 1, 1},  {16385, 1, 1},   {32769, 1, 1},
                                  {1, 1, 2048},   {1, 1, 2049},   {1, 1, 16385},   {1, 1, 32769},
                                  {32769, 0, 1},  {1, 1, 2052},   {8193, 1, 16385}};
    const unsigned flags[] = {0,
                              cudaArrayLayered,
                              cudaArrayCubemap,
                              cudaArrayCubemap | cudaArrayLayered,
                              cudaArraySurfaceLoadStore,
                              cudaArrayTextureGather,
                              1 << 20};
    for (cudaExtent e : extents) {
        printf("shape %zu %zu %zu:", e.width, e.height, e.depth);
        for (unsigned flag : flags)
            printf(" %d", try_array(cudaCreateChannelDesc<char>(), e, flag));
        printf("\n");
    }
    cudaArray_t array;
    cudaChannelFormatDesc format;
    SHOW(cudaMallocArray(&array, &INTS, 0, 0));
    SHOW(cudaMallocArray(&array, &INTS, 4, 4, cudaArrayLayered));
    SHOW(cudaMallocArray(&array, nullptr, 4, 4));
    SHOW(cudaMallocArray(&array, &INTS, 5));
    print_array(array);
    SHOW(cudaGetChannelDesc(&format, array));
    VALUE(format.x);
    SHOW(cudaFreeArray(array));
    SHOW(cudaFreeArray(nullptr));
    SHOW(cudaGetChannelDesc(&format, nullptr));
}

static void mipmaps() {
    cudaMipmappedArray_t mipmap;
    cudaArray_t level, again;
    for (unsigned flags : {0, cudaArrayLayered}) {
        SHOW(cudaMallocMipmappedArray(&mipmap, &FLOATS, {10, 3, 20}, 99, flags));
        for (int i = 0; cudaGetMipmappedArrayLevel(&level, mipmap, i) == cudaSuccess; i++)
            print_array(level);
        SHOW(cudaPeekAtLastError());
        SHOW(cudaFreeMipmappedArray(mipmap));
    }
    SHOW(cudaMallocMipmappedArray(&mipmap, &FLOATS, {8, 0, 0}, 0));
    SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 0));
    SHOW(cudaGetMipmappedArrayLevel(&again, mipmap, 0));
    VALUE(level == again);
    SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 1));
    SHOW(cudaFreeMipmappedArray(mipmap));
    SHOW(cudaFreeMipmappedArray(nullptr));
}

static void print_contents(cudaArray_t array, cudaExtent extent) {
    int values[64];
    cudaMemcpy3DParms copy = {};
    copy.srcArray = array;
    copy.dstPtr = {values, extent.width * 4, extent.width, extent.height};
    copy.extent = extent;
    copy.kind = OUT;
    cudaMemcpy3D(&copy);
    print_ints("array", values, extent.width * extent.height * extent.depth);
}

static void copies_in_2d(int *counting) {
    int back[64] = {}, *device = on_device<int>(64);
    cudaArray_t a = new_array(INTS, {4, 3, 0}), b = new_array(INTS, {4, 3, 0});
    SHOW(cudaMemcpy2DToArray(a, 0, 0, counting, 20, 16, 3, IN));
    SHOW(cudaMemcpy2DToArray(b, 0, 0, device, 16, 16, 3, WITHIN));
    SHOW(cudaMemcpy2DToArrayAsync(a, 4, 1, counting + 40, 8, 8, 2, cudaMemcpyDefault, 0));
    print_contents(a, {4, 3, 1});
    SHOW(cudaMemcpy2DArrayToArray(b, 8, 0, a, 4, 1, 8, 2));
    SHOW(cudaMemcpy2DFromArray(back, 12, b, 8, 0, 8, 3, OUT));
    print_ints("back", back, 9);
    SHOW(cudaMemcpy2DFromArrayAsync(device, 16, a, 0, 1, 16, 2, WITHIN, 0));
    print_ints("device", device, 9);
    SHOW(cudaMemcpy2DToArray(a, 4, 0, counting, 16, 16, 1, IN));
    SHOW(cudaMemcpy2DToArray(a, 0, 1, counting, 16, 16, 3, IN));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, counting, 8, 16, 3, IN));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, counting, 8, 16, 1, IN));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, counting, 16, 16, 3, OUT));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, counting, 16, 16, 3, WITHIN));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, counting, 16, 16, 3, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy2DFromArray(back, 16, a, 0, 0, 16, 3, IN));
    SHOW(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 8, 2, IN));
    SHOW(cudaMemcpy2DToArray(a, 99, 99, counting, 16, 0, 3, IN));
    SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, counting, 16, 16, 3, IN));
    SHOW(cudaMemcpy2DToArray(a, 2, 0, counting, 16, 4, 1, IN));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, counting, 16, 6, 1, IN));
    SHOW(cudaMemcpyToArray(a, 0, 0, counting, 48, IN));
    SHOW(cudaMemcpyToArray(a, 8, 0, counting + 20, 28, IN));
    print_contents(a, {4, 3, 1});
    SHOW(cudaMemcpyFromArray(back, a, 12, 1, 16, OUT));
    print_ints("back", back, 4);
    SHOW(cudaMemcpyArrayToArray(b, 4, 0, a, 8, 0, 36));
    print_contents(b, {4, 3, 1});
    SHOW(cudaMemcpyToArray(a, 8, 0, counting, 48, IN));
    cudaFreeArray(a), cudaFreeArray(b), cudaFree(device);
}

static void copies_in_3d(int *counting) {
    cudaArray_t box = new_array(INTS, {3, 2, 4}), bytes = new_array({8, 0, 0, 0}, {12, 2, 4});
    cudaArray_t rows = new_array(INTS, {3, 0, 4}, cudaArrayLayered);
    cudaMemcpy3DParms whole = {}, copy;
    whole.srcPtr = {counting, 16, 4, 3};
    whole.dstArray = box;
    whole.extent = {3, 2, 4};
    whole.kind = IN;
    SHOW(cudaMemcpy3D(&whole));
    SHOW(copy = whole, copy.srcPos = {4, 1, 2}, copy.dstPos = {1, 1, 2}, copy.extent = {2, 1, 2},
         cudaMemcpy3DAsync(&copy));
    SHOW(copy.srcPos.x = 1, cudaMemcpy3DAsync(&copy));
    print_contents(box, {3, 2, 4});
    SHOW(copy = whole, copy.dstPos.x = 1, cudaMemcpy3D(&copy));
    SHOW(copy = whole, copy.dstPos.z = 1, cudaMemcpy3D(&copy));
    SHOW(copy = whole, copy.extent.width = 12, cudaMemcpy3D(&copy));
    SHOW(copy = whole, copy.srcPtr.pitch = 4, cudaMemcpy3D(&copy));
    SHOW(copy = whole, copy.dstPtr = whole.srcPtr, cudaMemcpy3D(&copy));
    SHOW(copy = whole, copy.kind = OUT, cudaMemcpy3D(&copy));
    SHOW(copy = whole, copy.dstArray = rows, copy.extent.height = 0, cudaMemcpy3D(&copy));
    SHOW(copy.extent.height = 1, cudaMemcpy3D(&copy));
    print_contents(rows, {3, 1, 4});
    SHOW(copy.srcPtr = {}, copy.srcArray = box, copy.kind = WITHIN, cudaMemcpy3D(&copy));
    print_contents(rows, {3, 1, 4});
    SHOW(copy.dstArray = bytes, cudaMemcpy3D(&copy));
    SHOW(cudaMemcpy2DToArray(box, 0, 0, counting + 50, 12, 12, 2, IN));
    print_contents(box, {3, 2, 4});
    cudaFreeArray(box), cudaFreeArray(bytes), cudaFreeArray(rows);
}

static cudaResourceDesc over(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.res.array.array = array;
    return resource;
}

static cudaError_t try_texture(cudaResourceDesc resource, cudaTextureDesc sampler = {}) {
    cudaTextureObject_t texture;
    cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
    return error ? error : cudaDestroyTextureObject(texture);
}

static cudaError_t try_linear(void *start, size_t bytes, cudaTextureDesc sampler = {}) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {start, FLOATS, bytes};
    return try_texture(resource, sampler);
}

static cudaError_t try_pitched(void *start, size_t width, size_t height, size_t pitch) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {start, FLOATS, width, height, pitch};
    return try_texture(resource);
}

static void samplers() {
    for (int kind = 0; kind < cudaChannelFormatKindNone; kind++)
        for (int bits = kind == cudaChannelFormatKindFloat ? 16 : 8; bits <= 32; bits *= 2) {
            cudaArray_t array = new_array({bits, 0, 0, 0, cudaChannelFormatKind(kind)}, {4, 4, 0});
            printf("kind %d, %d bits:", kind, bits);
            for (int choice = 0; choice < 16; choice++) {
                cudaTextureDesc sampler = {};
                sampler.filterMode = cudaTextureFilterMode(choice & 1);
                sampler.readMode = cudaTextureReadMode(choice >> 1 & 1);
                sampler.mipmapFilterMode = cudaTextureFilterMode(choice >> 2 & 1);
                sampler.sRGB = choice >> 3;
                printf(" %d", try_texture(over(array), sampler));
            }
            printf("\n");
            cudaGetLastError();
            cudaFreeArray(array);
        }
}

static void textures_over_memory(int *pageable) {
    char *memory = on_device<char>(4096), *pinned, *managed;
    cudaMallocHost(&pinned, 4096);
    cudaMallocManaged(&managed, 4096);
    cudaTextureDesc filtered = {};
    filtered.filterMode = cudaFilterModeLinear;
    SHOW(try_linear(memory, 4096));
    SHOW(try_linear(memory, 4096, filtered));
    SHOW(try_linear(memory, 6));
    SHOW(try_linear(memory, 0));
    SHOW(try_linear(memory, 8192));
    SHOW(try_linear(memory, size_t(1) << 33));
    for (int offset : {4, 16, 32, 256, 512})
        printf("at %d: %d %d\n", offset, try_linear(memory + offset, 64),
               try_pitched(memory + offset, 8, 8, 32));
    cudaGetLastError();
    SHOW(try_linear(nullptr, 64));
    SHOW(try_linear(pageable, 64));
    SHOW(try_linear(pinned, 64));
    SHOW(try_linear(managed, 64));
    SHOW(try_pitched(memory, 8, 8, 48));
    SHOW(try_pitched(memory, 16, 8, 32));
    SHOW(try_pitched(memory, 0, 8, 32));
    SHOW(try_pitched(memory, 8, 0, 32));
    SHOW(try_pitched(memory, 8, 1000, 32));
    SHOW(try_pitched(memory, 8, 70000, 32));
    cudaFree(memory), cudaFree(managed), cudaFreeHost(pinned);
}

static void objects() {
    cudaArray_t plain = new_array(FLOATS, {4, 4, 0});
    cudaArray_t writable = new_array(FLOATS, {4, 4, 0}, cudaArraySurfaceLoadStore);
    cudaResourceDesc resource = over(plain), got = {};
    cudaTextureDesc sampler = {}, kept = {};
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    SHOW(try_texture(over(nullptr)));
    SHOW(sampler.addressMode[0] = cudaTextureAddressMode(7), try_texture(resource, sampler));
    sampler = {{cudaAddressModeMirror, cudaAddressModeBorder}, cudaFilterModeLinear};
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    SHOW(cudaGetTextureObjectResourceDesc(&got, texture));
    VALUE(got.resType == cudaResourceTypeArray && got.res.array.array == plain);
    SHOW(cudaGetTextureObjectTextureDesc(&kept, texture));
    printf("kept %d %d %d, %d %d\n", kept.addressMode[0], kept.addressMode[1], kept.addressMode[2],
           kept.filterMode, kept.readMode);
    SHOW(cudaDestroyTextureObject(texture));
    SHOW(cudaDestroyTextureObject(texture));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaCreateSurfaceObject(&surface, &resource));
    resource = over(writable);
    SHOW(cudaCreateSurfaceObject(&surface, &resource));
    SHOW(cudaGetSurfaceObjectResourceDesc(&got, surface));
    VALUE(got.res.array.array == writable);
    SHOW(cudaDestroySurfaceObject(surface));
    SHOW(cudaDestroySurfaceObject(surface));
    SHOW(cudaDestroySurfaceObject(0));
    resource.resType = cudaResourceTypeLinear;
    SHOW(cudaCreateSurfaceObject(&surface, &resource));
    cudaFreeArray(plain), cudaFreeArray(writable);
}

int main() {
    int counting[64];
    for (int i = 0; i < 64; i++)
        counting[i] = i;
    formats();
    shapes();
    mipmaps();
    copies_in_2d(counting);
    copies_in_3d(counting);
    samplers();
    textures_over_memory(counting);
    objects();
}
