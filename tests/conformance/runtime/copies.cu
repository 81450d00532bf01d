// Copies and fills: each direction between each kind of memory, rows, boxes and symbols.
// may find: api
#include "show.cuh"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int results[4];

__global__ void square_table() {
    results[threadIdx.x] = table[threadIdx.x] * table[threadIdx.x];
}

enum { PAGEABLE, PINNED, MANAGED, DEVICE, KINDS };
static const char *const kind_names[] = {"pageable", "pinned", "managed", "device"};

static int *allocate(int kind) {
    int *data = kind == PAGEABLE ? (int *)malloc(64) : nullptr;
    if (kind == PINNED)
        cudaMallocHost(&data, 64);
    if (kind == MANAGED)
        cudaMallocManaged(&data, 64);
    return kind == DEVICE ? on_device<int>(16) : data;
}

static int copy_one(int *to, int *from, cudaMemcpyKind direction) {
    int sent = 42, received = 0;
    cudaMemcpy(from, &sent, 4, cudaMemcpyDefault);
    cudaMemcpy(to, &received, 4, cudaMemcpyDefault);
    cudaError_t error = cudaMemcpy(to, from, 4, direction);
    cudaGetLastError();
    cudaMemcpy(&received, to, 4, cudaMemcpyDefault);
    return error ? -error : received;
}

static void directions() {
    int *memory[KINDS];
    for (int kind = 0; kind < KINDS; kind++)
        memory[kind] = allocate(kind);
    for (int from = 0; from < KINDS; from++)
        for (int to = 0; to < KINDS; to++) {
            printf("%s to %s:", kind_names[from], kind_names[to]);
            for (int direction = 0; direction <= cudaMemcpyDefault; direction++)
                printf(" %d", copy_one(memory[to] + 1, memory[from], (cudaMemcpyKind)direction));
            printf("\n");
        }
    for (int kind = 0; kind < KINDS; kind++) {
        printf("%s\n", kind_names[kind]);
        SHOW(cudaMemset(memory[kind], 1, 64));
        if (kind != PAGEABLE) {
            int host[32];
            SHOW(cudaMemset(memory[kind], 1, 68));
            SHOW(cudaMemcpy(host, memory[kind], 68, cudaMemcpyDeviceToHost));
            SHOW(cudaMemcpy(on_device<int>(32), memory[kind], 68, cudaMemcpyDefault));
        }
    }
}

static void bounds() {
    int host[32] = {1, 2, 3, 4, 5, 6, 7, 8}, *data = on_device<int>(4);
    SHOW(cudaMemcpy(data, host, 20, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyAsync(data + 1, host, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(data + 4, host, 4, cudaMemcpyHostToDevice));
    print_ints("untouched", data, 4);
    SHOW(cudaMemcpy(data, host, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(data, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, data, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(data, host, 4, (cudaMemcpyKind)9));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset(nullptr, 0, 4));
    SHOW(cudaMemset(data, 0x1ff, 6));
    SHOW(cudaMemcpyPeer(data + 2, 0, data, 0, 8));
    print_ints("filled", data, 4);
    cudaFree(data);
    SHOW(cudaMemcpy(data, host, 4, cudaMemcpyHostToDevice));
}

static void rows() {
    int host[20], back[20] = {}, *data;
    size_t pitch;
    for (int i = 0; i < 20; i++)
        host[i] = i;
    cudaMallocPitch(&data, &pitch, 16, 4);
    SHOW(cudaMemcpy2D(data, pitch, host, 20, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(data + 1, pitch, 0xff, 4, 2));
    SHOW(cudaMemcpy2DAsync(back, 16, data, pitch, 12, 4, cudaMemcpyDeviceToHost));
    cudaDeviceSynchronize();
    print_ints("rows", back, 20);
    SHOW(cudaMemcpy2D(data, pitch, host, 8, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(data, pitch, host, 8, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(data, pitch, host, 16, 16, 5, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(data, pitch, host, 16, 0, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(data, 8, 0, 16, 2));
    SHOW(cudaMemset2DAsync(data, pitch, 0, 16, 5));
}

static void boxes() {
    int host[24], back[24] = {};
    for (int i = 0; i < 24; i++)
        host[i] = i;
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(16, 3, 2);
    cudaMalloc3D(&copy.dstPtr, copy.extent);
    copy.srcPtr = make_cudaPitchedPtr(host, 16, 4, 3);
    copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&copy));
    SHOW(cudaMemset3D(copy.dstPtr, 0xff, make_cudaExtent(8, 2, 2)));
    copy.srcPtr = copy.dstPtr;
    copy.dstPtr = make_cudaPitchedPtr(back, 16, 4, 3);
    copy.srcPos = make_cudaPos(4, 1, 0);
    copy.extent = make_cudaExtent(12, 2, 2);
    copy.kind = cudaMemcpyDeviceToHost;
    SHOW(cudaMemcpy3DAsync(&copy));
    cudaDeviceSynchronize();
    print_ints("box", back, 24);
    copy.extent.depth = 3;
    SHOW(cudaMemcpy3D(&copy));
}

static void symbols() {
    int host[8] = {5, 6}, *address, *data = on_device<int>(4);
    size_t size;
    SHOW(cudaMemcpyToSymbol(table, host, 8, 4));
    square_table<<<1, 4>>>();
    SHOW(cudaMemcpyFromSymbolAsync(data, results, 16, 0, cudaMemcpyDeviceToDevice));
    print_ints("squares", data, 4);
    SHOW(cudaGetSymbolSize(&size, table));
    VALUE(size);
    SHOW(cudaGetSymbolAddress((void **)&address, table));
    print_ints("table", address, 4);
    SHOW(cudaFree(address));
    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
    SHOW(cudaMemcpyToSymbol(table, host, 0));
    SHOW(cudaMemcpyToSymbol(table, data, 8));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 0, cudaMemcpyDefault));
    SHOW(cudaMemcpyFromSymbol(host, table, 8, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol("table", host, 8));
    SHOW(cudaMemcpyToSymbol(data, host, 8));
    SHOW(cudaGetSymbolAddress((void **)&address, host));
}

int main() {
    directions();
    bounds();
    rows();
    boxes();
    symbols();
}
