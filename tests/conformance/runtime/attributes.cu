// Attributes of streams and launches, L2 persistence, and small queries.
// arch: 90
// may find: api
#include "show.cuh"

__global__ void add(int *values, char step, double unused) {
    values[threadIdx.x] += step;
}

static int attribute(cudaDeviceAttr which) {
    int value = -1;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

static void show_window(cudaStream_t stream, const void *base) {
    cudaStreamAttrValue value;
    memset(&value, 0xff, sizeof value);
    SHOW(cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    const cudaAccessPolicyWindow &window = value.accessPolicyWindow;
    printf("window: %s, %zu bytes, ratio %g, hit %d, miss %d\n",
           !window.base_ptr          ? "null"
           : window.base_ptr == base ? "base"
                                     : "other",
           window.num_bytes, window.hitRatio, window.hitProp, window.missProp);
}

static cudaError_t set_window(cudaStream_t stream, cudaAccessPolicyWindow window) {
    cudaStreamAttrValue value = {};
    value.accessPolicyWindow = window;
    return cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
}

static void windows(int *data) {
    const auto normal = cudaAccessPropertyNormal, streaming = cudaAccessPropertyStreaming,
               persisting = cudaAccessPropertyPersisting;
    const size_t most = attribute(cudaDevAttrMaxAccessPolicyWindowSize);
    cudaStream_t stream, other;
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);
    show_window(stream, data);
    SHOW(set_window(stream, {data, 4096, 0.5F, persisting, streaming}));
    show_window(stream, data);
    SHOW(cudaStreamCopyAttributes(other, stream));
    show_window(other, data);
    SHOW(set_window(stream, {data, most, 1, persisting, normal}));
    SHOW(set_window(stream, {data, most + 1, 1, persisting, normal}));
    SHOW(set_window(stream, {data, 4096, 1.5F, persisting, normal}));
    SHOW(set_window(stream, {data, 4096, -0.5F, persisting, normal}));
    SHOW(set_window(stream, {data, 4096, 1, persisting, persisting}));
    SHOW(set_window(stream, {data, 4096, 1, (cudaAccessProperty)3, normal}));
    SHOW(set_window(stream, {nullptr, 4096, 1, persisting, normal}));
    SHOW(set_window(stream, {data, 100, 0.25F, streaming, normal}));
    show_window(stream, data);
    SHOW(set_window(stream, {data, 0, 1, persisting, normal}));
    show_window(stream, data);
    SHOW(set_window(nullptr, {data, 8192, 1, persisting, normal}));
    show_window(cudaStreamLegacy, data);
    show_window(cudaStreamPerThread, data);
    SHOW(cudaCtxResetPersistingL2Cache());
    cudaStreamDestroy(stream);
    cudaStreamDestroy(other);
}

// Each of these values begins with an int.
static void try_number(cudaStream_t stream, int which, int number) {
    cudaStreamAttrValue value = {};
    value.priority = number;
    const cudaError_t set = cudaStreamSetAttribute(stream, (cudaStreamAttrID)which, &value);
    value.priority = 77;
    const cudaError_t got = cudaStreamGetAttribute(stream, (cudaStreamAttrID)which, &value);
    printf("attribute %d = %d: %s, %s, %d\n", which, number, cudaGetErrorName(set),
           cudaGetErrorName(got), value.priority);
    cudaGetLastError();
}

static void numbers() {
    cudaStream_t stream, other;
    cudaStreamAttrValue value;
    int priority;
    cudaStreamCreateWithPriority(&stream, 0, -2);
    cudaStreamCreate(&other);
    for (int which : {3, 8, 9, 10}) {
        SHOW(cudaStreamGetAttribute(stream, (cudaStreamAttrID)which, &value));
        printf("attribute %d starts as %d\n", which,
               which == 9 ? value.memSyncDomainMap.remote : value.priority);
    }
    for (int which = 0; which <= 16; which++)
        if (which != cudaStreamAttributeAccessPolicyWindow)
            try_number(stream, which, 1);
    for (int number : {0, 4, 5, 2})
        try_number(stream, cudaStreamAttributeSynchronizationPolicy, number);
    for (int number : {3, 4, 256 * 4})
        try_number(stream, 9, number);
    try_number(stream, 10, 2);
    for (int number : {-100, 100, -3})
        try_number(stream, 8, number);
    SHOW(cudaStreamGetPriority(stream, &priority));
    VALUE(priority);
    SHOW(cudaStreamCopyAttributes(other, stream));
    SHOW(cudaStreamGetPriority(other, &priority));
    VALUE(priority);
    SHOW(cudaStreamGetAttribute(other, cudaStreamAttributeSynchronizationPolicy, &value));
    VALUE(value.syncPolicy);
    cudaStreamDestroy(stream);
    cudaStreamDestroy(other);
}

static void limits() {
    const size_t most = attribute(cudaDevAttrMaxPersistingL2CacheSize);
    size_t value;
    SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, most));
    SHOW(cudaDeviceGetLimit(&value, cudaLimitPersistingL2CacheSize));
    VALUE(value == most);
    SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 2 * most));
    SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 0));
    SHOW(cudaDeviceGetLimit(&value, cudaLimitPersistingL2CacheSize));
    VALUE(value);
    SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
    SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
}

static cudaError_t launch_with(int *data, cudaLaunchAttribute attribute) {
    const cudaLaunchConfig_t config = {1, 4, 0, nullptr, &attribute, 1};
    return cudaLaunchKernelEx(&config, add, data, 1, 0.0);
}

static void launches(int *data) {
    cudaLaunchAttribute given = {cudaLaunchAttributeAccessPolicyWindow};
    given.val.accessPolicyWindow = {data, 4096, 1, cudaAccessPropertyPersisting};
    SHOW(launch_with(data, given));
    given.val.accessPolicyWindow.hitRatio = 2;
    SHOW(launch_with(data, given));
    for (int which : {0, 3, 8, 10}) {
        given = {(cudaLaunchAttributeID)which};
        given.val.priority = 1;
        printf("launch attribute %d: %s\n", which, cudaGetErrorName(launch_with(data, given)));
        cudaGetLastError();
    }
    print_ints("data", data, 4);
}

static void peers_of_one_device(int *data) {
    int value = -1;
    char bus[32];
    SHOW(cudaDeviceEnablePeerAccess(0, 1));
    SHOW(cudaDeviceEnablePeerAccess(99, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
    SHOW(cudaDeviceDisablePeerAccess(99));
    SHOW(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0));
    SHOW(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 99));
    cudaMemcpy3DPeerParms copy = {};
    copy.srcPtr = {data, 8, 2, 2};
    copy.dstPtr = {data + 8, 12, 3, 2};
    copy.extent = {8, 2, 1};
    SHOW(cudaMemcpy3DPeer(&copy));
    print_ints("data", data, 14);
    copy.dstDevice = 99;
    SHOW(cudaMemcpy3DPeerAsync(&copy));
    cudaDeviceGetPCIBusId(bus, sizeof bus, 0);
    SHOW(cudaDeviceGetByPCIBusId(&value, bus));
    VALUE(value);
    SHOW(cudaDeviceGetByPCIBusId(&value, strchr(bus, ':') + 1));
    SHOW(cudaDeviceGetByPCIBusId(&value, "0007:fe:1f.0"));
    SHOW(cudaDeviceGetByPCIBusId(&value, "nonsense"));
    int valid[] = {0, 99};
    SHOW(cudaSetValidDevices(valid, 1));
    SHOW(cudaSetValidDevices(valid, 2));
    SHOW(cudaSetValidDevices(nullptr, 0));
}

int main() {
    int *data = on_device<int>(4096);
    windows(data);
    numbers();
    limits();
    launches(data);
    peers_of_one_device(data);
    cudaFree(data);
}
