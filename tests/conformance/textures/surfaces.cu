// Surface loads, stores and reductions in each geometry and boundary mode, and the queries.
// cases: values beyond before misaligned
// may find: api out-of-bounds misaligned
#include "../runtime/show.cuh"

enum Geometry { LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, GEOMETRIES };
using Mode = cudaSurfaceBoundaryMode;

template <class T> __device__ T load(Geometry geometry, cudaSurfaceObject_t s, int3 at, Mode mode) {
    switch (geometry) {
    case LINE:
        return surf1Dread<T>(s, at.x, mode);
    case PLANE:
        return surf2Dread<T>(s, at.x, at.y, mode);
    case VOLUME:
        return surf3Dread<T>(s, at.x, at.y, at.z, mode);
    case LINES:
        return surf1DLayeredread<T>(s, at.x, at.z, mode);
    case PLANES:
        return surf2DLayeredread<T>(s, at.x, at.y, at.z, mode);
    case CUBE:
        return surfCubemapread<T>(s, at.x, at.y, at.z, mode);
    default:
        return surfCubemapLayeredread<T>(s, at.x, at.y, at.z, mode);
    }
}

template <class T>
__device__ void store(Geometry geometry, T value, cudaSurfaceObject_t s, int3 at, Mode mode) {
    switch (geometry) {
    case LINE:
        return surf1Dwrite(value, s, at.x, mode);
    case PLANE:
        return surf2Dwrite(value, s, at.x, at.y, mode);
    case VOLUME:
        return surf3Dwrite(value, s, at.x, at.y, at.z, mode);
    case LINES:
        return surf1DLayeredwrite(value, s, at.x, at.z, mode);
    case PLANES:
        return surf2DLayeredwrite(value, s, at.x, at.y, at.z, mode);
    case CUBE:
        return surfCubemapwrite(value, s, at.x, at.y, at.z, mode);
    default:
        return surfCubemapLayeredwrite(value, s, at.x, at.y, at.z, mode);
    }
}

__constant__ int3 PLACES[] = {{0, 0, 0},  {4, 1, 1},   {12, 3, 2},   {16, 1, 1}, {-4, 1, 1},
                              {4, 4, 1},  {4, -1, 1},  {4, 1, 5},    {4, 1, 6},  {4, 1, 12},
                              {4, 1, -1}, {400, 9, 1}, {8, 2, 65537}};
enum { PLACE_COUNT = 13 };

template <Mode mode> __global__ void visit(Geometry geometry, cudaSurfaceObject_t s, int *seen) {
    for (int i = 0; i < PLACE_COUNT; i++)
        seen[i] = load<int>(geometry, s, PLACES[i], mode);
    for (int i = 0; i < PLACE_COUNT; i++)
        store(geometry, -1 - i, s, PLACES[i], mode);
}

struct Surface {
    cudaArray_t array;
    cudaSurfaceObject_t object;
    cudaMemcpy3DParms copy = {};
    int texels[4 * 4 * 12];

    Surface(cudaExtent extent, unsigned flags = 0) {
        const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
        cudaMalloc3DArray(&array, &format, extent, flags | cudaArraySurfaceLoadStore);
        for (int i = 0; i < 4 * 4 * 12; i++)
            texels[i] = 1000 + i;
        copy.extent = {extent.width, extent.height ?: 1, extent.depth ?: 1};
        copy.srcPtr = {texels, extent.width * 4, extent.width, copy.extent.height};
        copy.dstArray = array;
        copy.kind = cudaMemcpyDefault;
        cudaMemcpy3D(&copy);
        cudaResourceDesc resource = {};
        resource.res.array.array = array;
        cudaCreateSurfaceObject(&object, &resource);
    }
    void print_changes() {
        cudaMemcpy3DParms back = {array, {}, {}, nullptr, {}, copy.srcPtr, copy.extent, copy.kind};
        printf("%s, changed:", cudaGetErrorName(cudaMemcpy3D(&back)));
        for (int i = 0; i < 4 * 4 * 12; i++)
            if (texels[i] != 1000 + i)
                printf(" [%d]=%d", i, texels[i]);
        printf("\n");
    }
    ~Surface() {
        cudaDestroySurfaceObject(object);
        cudaFreeArray(array);
    }
};

static void geometries(int *seen) {
    const cudaExtent extents[] = {{4, 0, 0}, {4, 4, 0}, {4, 4, 3}, {4, 0, 3},
                                  {4, 4, 3}, {4, 4, 6}, {4, 4, 12}};
    const unsigned layered = cudaArrayLayered, cubemap = cudaArrayCubemap;
    const unsigned flags[] = {0, 0, 0, layered, layered, cubemap, cubemap | layered};
    for (int geometry = 0; geometry < GEOMETRIES; geometry++)
        for (auto kernel : {visit<cudaBoundaryModeZero>, visit<cudaBoundaryModeClamp>}) {
            Surface surface(extents[geometry], flags[geometry]);
            kernel<<<1, 1>>>(Geometry(geometry), surface.object, seen);
            printf("geometry %d ", geometry);
            print_ints("read", seen, PLACE_COUNT);
            surface.print_changes();
        }
}

// ptxas narrows a load whose later elements go unused, which moves its bounds.
__device__ int sum(int2 v) {
    return v.x + v.y;
}
__device__ int sum(int4 v) {
    return v.x + v.y + v.z + v.w;
}

// Rows have 20 bytes, so that a wide access can lie across the end.
__global__ void other_widths(cudaSurfaceObject_t s, int *seen) {
    *seen++ = surf2Dread<char>(s, 4, 0);
    *seen++ = surf2Dread<unsigned char>(s, 4, 0);
    *seen++ = surf2Dread<uchar4>(s, 4, 0).y;
    *seen++ = surf2Dread<short2>(s, 4, 0).x;
    *seen++ = surf2Dread<int2>(s, 8, 1).y;
    *seen++ = surf2Dread<long long>(s, 8, 1) >> 32;
    *seen++ = surf2Dread<int4>(s, 0, 2).w;
    *seen++ = surf2Dread<unsigned char>(s, 99, 0, cudaBoundaryModeClamp);
    *seen++ = surf2Dread<short>(s, 98, 0, cudaBoundaryModeClamp);
    for (int x : {16, 32, -16}) {
        *seen++ = sum(surf2Dread<int2>(s, x, 0, cudaBoundaryModeClamp));
        *seen++ = sum(surf2Dread<int2>(s, x, 0, cudaBoundaryModeZero));
        *seen++ = sum(surf2Dread<int4>(s, x, 0, cudaBoundaryModeClamp));
        *seen++ = sum(surf2Dread<int4>(s, x, 0, cudaBoundaryModeZero));
    }
    surf2Dwrite((char)1, s, 1, 0);
    surf2Dwrite(make_short2(2, 3), s, 4, 0);
    surf2Dwrite(make_int4(4, 5, 6, 7), s, 0, 1);
    surf2Dwrite(make_int2(8, 9), s, 16, 2, cudaBoundaryModeZero);
    surf2Dwrite(make_int2(10, 11), s, 16, 3, cudaBoundaryModeClamp);
}

__global__ void reduce_and_query(cudaSurfaceObject_t s, int *seen) {
    const int lane = threadIdx.x;
    asm volatile("sured.b.add.2d.u32.trap [%0, {0, 0}], %1;" ::"l"(s), "r"(lane));
    asm volatile("sured.b.min.2d.s32.clamp [%0, {4, 9}], %1;" ::"l"(s), "r"(lane - 5));
    asm volatile("sured.b.max.2d.u32.zero [%0, {4, 9}], %1;" ::"l"(s), "r"(lane - 5));
    asm volatile("sured.b.or.2d.b32.trap [%0, {8, 1}], %1;" ::"l"(s), "r"(lane << 12));
    if (lane == 0) {
        asm("suq.width.b32 %0, [%1];" : "=r"(seen[0]) : "l"(s));
        asm("suq.height.b32 %0, [%1];" : "=r"(seen[1]) : "l"(s));
        asm("suq.depth.b32 %0, [%1];" : "=r"(seen[2]) : "l"(s));
    }
}

__global__ void read_at(cudaSurfaceObject_t s, int x, int *seen) {
    *seen = surf2Dread<int>(s, x, 0);
}

int main(int, char **argv) {
    int *seen = on_device<int>(64);
    Surface surface({5, 4, 0});
    if (strcmp(argv[1], "values") == 0) {
        geometries(seen);
        other_widths<<<1, 1>>>(surface.object, seen);
        print_ints("widths", seen, 21);
        surface.print_changes();
        reduce_and_query<<<1, 32>>>(surface.object, seen);
        print_ints("size", seen, 3);
        surface.print_changes();
    } else {
        const int x = strcmp(argv[1], "beyond") == 0 ? 20 : strcmp(argv[1], "before") == 0 ? -4 : 6;
        read_at<<<1, 1>>>(surface.object, x, seen);
        SHOW(cudaDeviceSynchronize());
    }
    cudaFree(seen);
}
