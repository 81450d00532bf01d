// Texture fetches at random coordinates, bit for bit: every geometry, format, address mode, read
// mode and filter; mipmaps, gathers, offsets and queries.
#include "../digest.cuh"
#include <algorithm>
#include <string>
#include <vector>

enum Geometry { LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, PITCHED, LINEAR };
enum Fetch { PLAIN, LEVEL, GRADIENTS, GATHER, OFFSET, INTEGER, HALVES, QUERY };
enum { SAMPLES = 512 };

struct Case {
    Geometry geometry = PLANE;
    Fetch fetch = PLAIN;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
    cudaTextureDesc sampler = {{}, cudaFilterModeLinear, {}, 0, {0.3f, -0.7f, 1.7f, 0.5f}, true};
    unsigned levels = 0;
};

__device__ float between(float low, float high, int draw) {
    return low + (high - low) * (random_bits(16 * threadIdx.x + draw) >> 40) * 0x1p-24f;
}

__device__ float4 at_level(Geometry geometry, cudaTextureObject_t t, float3 p, int layer,
                           float lod) {
    switch (geometry) {
    case LINE:
        return tex1DLod<float4>(t, p.x, lod);
    case VOLUME:
        return tex3DLod<float4>(t, p.x, p.y, p.z, lod);
    case LINES:
        return tex1DLayeredLod<float4>(t, p.x, layer, lod);
    case PLANES:
        return tex2DLayeredLod<float4>(t, p.x, p.y, layer, lod);
    case CUBE:
        return texCubemapLod<float4>(t, p.x, p.y, p.z, lod);
    case CUBES:
        return texCubemapLayeredLod<float4>(t, p.x, p.y, p.z, layer, lod);
    default:
        return tex2DLod<float4>(t, p.x, p.y, lod);
    }
}

__device__ float4 plain(Geometry geometry, cudaTextureObject_t t, float3 p, int layer) {
    switch (geometry) {
    case LINE:
        return tex1D<float4>(t, p.x);
    case VOLUME:
        return tex3D<float4>(t, p.x, p.y, p.z);
    case LINES:
        return tex1DLayered<float4>(t, p.x, layer);
    case PLANES:
        return tex2DLayered<float4>(t, p.x, p.y, layer);
    case CUBE:
        return texCubemap<float4>(t, p.x, p.y, p.z);
    case CUBES:
        return texCubemapLayered<float4>(t, p.x, p.y, p.z, layer);
    case LINEAR:
        return tex1Dfetch<float4>(t, int(threadIdx.x) - 9);
    default:
        return tex2D<float4>(t, p.x, p.y);
    }
}

#define RESULTS(r) "=f"(r.x), "=f"(r.y), "=f"(r.z), "=f"(r.w)

__global__ void sample(Case c, cudaTextureObject_t t, float4 *results) {
    const float scale = c.sampler.normalizedCoords ? 1 : 8;
    const float3 p = {between(-1, 2, 0) * scale, between(-1, 2, 1) * scale,
                      between(-1, 2, 2) * scale};
    const int i = threadIdx.x, layer = i % 5;
    const float2 along_x = {between(0, 0.4f, 4), 0}, along_y = {0, between(-0.2f, 0.2f, 5)};
    float4 r = {};
    if (c.fetch == PLAIN)
        r = plain(c.geometry, t, p, layer);
    if (c.fetch == LEVEL)
        r = at_level(c.geometry, t, p, layer, between(-1, 5, 3));
    if (c.fetch == GRADIENTS)
        r = tex2DGrad<float4>(t, p.x, p.y, along_x, along_y);
    if (c.fetch == GATHER)
        r = tex2Dgather<float4>(t, p.x, p.y, i % 4);
    if (c.fetch == OFFSET)
        asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {%7, %8};"
            : RESULTS(r)
            : "l"(t), "f"(p.x), "f"(p.y), "r"(i % 16 - 8), "r"(i % 3 - 1));
    if (c.fetch == INTEGER)
        asm("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
            : RESULTS(r)
            : "l"(t), "r"(i % 16 - 2), "r"(i / 16 - 2));
    if (c.fetch == HALVES)
        asm("{ .reg .b32 a, b; tex.2d.v2.f16x2.f32 {a, b}, [%2, {%3, %4}];"
            "mov.b32 %0, a; mov.b32 %1, b; }"
            : "=f"(r.x), "=f"(r.y)
            : "l"(t), "f"(p.x), "f"(p.y));
    results[i] = r;
}

__global__ void query(Case, cudaTextureObject_t t, float4 *results) {
    asm("txq.width.b32 %0, [%4]; txq.height.b32 %1, [%4]; txq.level.width.b32 %2, [%4], %5;"
        "txq.level.height.b32 %3, [%4], %5;"
        : RESULTS(results[threadIdx.x])
        : "l"(t), "r"(threadIdx.x % 3));
}

// Floats lie between -2 and 2, in a few binades.
static std::vector<uint8_t> random_texels(const cudaChannelFormatDesc &format) {
    std::vector<uint8_t> bytes(1 << 15);
    for (size_t i = 0; i < bytes.size(); i++) {
        bytes[i] = random_bits(i);
        const size_t size = format.x / 8;
        if (format.f == cudaChannelFormatKindFloat && i % size == size - 1)
            bytes[i] = size == 4 ? (bytes[i] & 0x83) | 0x3c : (bytes[i] & 0x8f) | 0x30;
    }
    return bytes;
}

static void fill(cudaArray_t array, uint8_t *texels, size_t texel_bytes) {
    cudaMemcpy3DParms copy = {};
    cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array);
    copy.extent = {copy.extent.width, copy.extent.height ?: 1, copy.extent.depth ?: 1};
    copy.srcPtr = {texels, copy.extent.width * texel_bytes, 0, copy.extent.height};
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
}

static cudaResourceDesc make_resource(const Case &c, void *memory) {
    // Gradients are exact only along the axes, in a size that is a power of two.
    const cudaExtent plane = c.fetch == GRADIENTS ? cudaExtent{16, 8, 0} : cudaExtent{12, 7, 0};
    const cudaExtent extents[] = {{13, 0, 0}, plane,     {8, 5, 6}, {13, 0, 3},
                                  {12, 7, 3}, {6, 6, 6}, {4, 4, 12}};
    const unsigned layered = cudaArrayLayered, cubemap = cudaArrayCubemap;
    const unsigned gather = c.fetch == GATHER ? cudaArrayTextureGather : 0;
    const unsigned flags[] = {0, gather, 0, layered, layered, cubemap, cubemap | layered};
    const size_t texel_bytes = (c.format.x + c.format.y + c.format.z + c.format.w) / 8;
    std::vector<uint8_t> texels = random_texels(c.format);
    cudaResourceDesc resource = {};
    cudaMemcpy(memory, texels.data(), texels.size(), cudaMemcpyHostToDevice);
    if (c.geometry == LINEAR) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {memory, c.format, 100 * texel_bytes};
    } else if (c.geometry == PITCHED) {
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {memory, c.format, 11, 5, 256};
    } else if (c.levels == 0) {
        cudaMalloc3DArray(&resource.res.array.array, &c.format, extents[c.geometry],
                          flags[c.geometry]);
        fill(resource.res.array.array, texels.data(), texel_bytes);
    } else {
        resource.resType = cudaResourceTypeMipmappedArray;
        cudaMipmappedArray_t &mipmap = resource.res.mipmap.mipmap;
        cudaMallocMipmappedArray(&mipmap, &c.format, extents[c.geometry], c.levels,
                                 flags[c.geometry]);
        for (unsigned level = 0; level < c.levels; level++) {
            cudaArray_t array;
            cudaGetMipmappedArrayLevel(&array, mipmap, level);
            fill(array, &texels[4096 * level], texel_bytes);
        }
    }
    return resource;
}

static void run(const std::string &name, const Case &c) {
    void *memory;
    cudaMalloc(&memory, 1 << 15);
    const cudaResourceDesc resource = make_resource(c, memory);
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &c.sampler, nullptr);
    Buffer<uint32_t> results(4 * SAMPLES);
    (c.fetch == QUERY ? query : sample)<<<1, SAMPLES>>>(c, texture, (float4 *)&results[0]);
    results.print(name.c_str());
    cudaDestroyTextureObject(texture);
    if (resource.resType == cudaResourceTypeArray)
        cudaFreeArray(resource.res.array.array);
    if (resource.resType == cudaResourceTypeMipmappedArray)
        cudaFreeMipmappedArray(resource.res.mipmap.mipmap);
    cudaFree(memory);
}

static std::string numbered(const char *name, int a, int b = 0, int c = 0) {
    return name + (" " + std::to_string(a) + " " + std::to_string(b) + " " + std::to_string(c));
}

static void set_addressing(Case &c, int mode) {
    std::fill_n(c.sampler.addressMode, 3, cudaTextureAddressMode(mode % 4));
    c.sampler.normalizedCoords = mode < 4;
}

static void addressing() {
    for (int geometry = LINE; geometry <= PITCHED; geometry++)
        for (int mode = 0; mode < (geometry == CUBE || geometry == CUBES ? 2 : 8); mode++)
            for (int filter = 0; filter < 2; filter++) {
                Case c = {Geometry(geometry)};
                set_addressing(c, mode);
                c.sampler.filterMode = cudaTextureFilterMode(filter);
                run(numbered("geometry, address mode, filter", geometry, mode, filter), c);
            }
    Case seamless = {CUBE}, linear = {LINEAR};
    seamless.sampler.seamlessCubemap = true;
    run("seamless", seamless);
    linear.sampler = {};
    run("linear memory", linear);
}

static void formats() {
    for (int kind = 0; kind < cudaChannelFormatKindNone; kind++)
        for (int bits = kind == cudaChannelFormatKindFloat ? 16 : 8; bits <= 32; bits *= 2)
            for (int channels : {1, 2, 4}) {
                Case c = {channels == 1 ? VOLUME : PLANE};
                const int y = channels > 1 ? bits : 0, z = channels > 2 ? bits : 0;
                c.format = {bits, y, z, z, cudaChannelFormatKind(kind)};
                set_addressing(c, channels == 4 ? cudaAddressModeBorder : cudaAddressModeMirror);
                if (kind != cudaChannelFormatKindFloat && bits < 32)
                    c.sampler.readMode = cudaReadModeNormalizedFloat;
                if (kind == cudaChannelFormatKindFloat || bits < 32)
                    run(numbered("filtered kind, bits, channels", kind, bits, channels), c);
                c.sampler.filterMode = cudaFilterModePoint;
                if (c.sampler.readMode == cudaReadModeNormalizedFloat)
                    run(numbered("normalized kind, bits, channels", kind, bits, channels), c);
                c.sampler.readMode = cudaReadModeElementType;
                if (kind != cudaChannelFormatKindFloat)
                    c.sampler.addressMode[0] = c.sampler.addressMode[1] = cudaAddressModeWrap;
                run(numbered("kind, bits, channels", kind, bits, channels), c);
            }
    Case colours = {PLANE, PLAIN, cudaCreateChannelDesc<uchar4>()};
    colours.sampler.readMode = cudaReadModeNormalizedFloat;
    colours.sampler.sRGB = true;
    run("sRGB, filtered", colours);
    colours.sampler.filterMode = cudaFilterModePoint;
    run("sRGB", colours);
}

static void mipmaps() {
    for (int filters = 0; filters < 4; filters++) {
        Case c = {PLANE, LEVEL};
        c.levels = 3;
        c.sampler.maxMipmapLevelClamp = 9;
        c.sampler.filterMode = cudaTextureFilterMode(filters & 1);
        c.sampler.mipmapFilterMode = cudaTextureFilterMode(filters >> 1);
        for (int geometry = LINE; geometry <= CUBES; geometry++) {
            c.geometry = Geometry(geometry);
            run(numbered("level: geometry, filters", geometry, filters), c);
        }
        c.geometry = PLANE;
        c.fetch = GRADIENTS;
        run(numbered("gradients", filters), c);
        c.fetch = LEVEL;
        c.sampler.normalizedCoords = false;
        run(numbered("a mipmap's coordinates are always normalized", filters), c);
        c.sampler.normalizedCoords = true;
        c.sampler.mipmapLevelBias = -0.6f;
        c.sampler.minMipmapLevelClamp = 0.3f;
        c.sampler.maxMipmapLevelClamp = 1.7f;
        run(numbered("bias and clamps", filters), c);
    }
}

static void other_fetches() {
    for (Fetch fetch : {GATHER, OFFSET, INTEGER, HALVES, QUERY})
        for (int mode : {0, 3, 5, 7}) {
            Case c = {PLANE, fetch};
            c.levels = fetch == QUERY ? 3 : 0;
            set_addressing(c, mode);
            run(numbered("fetch, address mode", fetch, mode), c);
        }
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    addressing();
    formats();
    mipmaps();
    other_fetches();
}
