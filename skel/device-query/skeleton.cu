// Device query: what is the GPU that this program runs on? The program is complete as it is.
#include <wb.h>

static void describeDevice(int device, const cudaDeviceProp &facts) {
    wbLog(TRACE, "Device ", device, " name: ", facts.name);
    wbLog(TRACE, " Computational Capabilities: ", facts.major, ".", facts.minor);
    wbLog(TRACE, " Maximum global memory size: ", facts.totalGlobalMem);
    wbLog(TRACE, " Maximum constant memory size: ", facts.totalConstMem);
    wbLog(TRACE, " Maximum shared memory size per block: ", facts.sharedMemPerBlock);
    wbLog(TRACE, " Maximum threads per block: ", facts.maxThreadsPerBlock);
    wbLog(TRACE, " Maximum block dimensions: ", facts.maxThreadsDim[0], " x ",
          facts.maxThreadsDim[1], " x ", facts.maxThreadsDim[2]);
    wbLog(TRACE, " Maximum grid dimensions: ", facts.maxGridSize[0], " x ", facts.maxGridSize[1],
          " x ", facts.maxGridSize[2]);
    wbLog(TRACE, " Warp size: ", facts.warpSize);
}

int main(int argc, char **argv) {
    wbArg_read(argc, argv);

    int deviceCount = 0;
    cudaError_t status = cudaGetDeviceCount(&deviceCount);
    if (status != cudaSuccess) {
        wbLog(ERROR, "There is no device supporting CUDA: ", cudaGetErrorString(status));
        return 1;
    }

    wbTime_start(GPU, "Getting GPU Data.");
    wbLog(TRACE, deviceCount == 1 ? "There is " : "There are ", deviceCount,
          deviceCount == 1 ? " device" : " devices", " supporting CUDA");
    for (int device = 0; device < deviceCount; device++) {
        cudaDeviceProp facts;
        status = cudaGetDeviceProperties(&facts, device);
        if (status != cudaSuccess) {
            wbLog(ERROR, "Device ", device, " cannot be queried: ", cudaGetErrorString(status));
            return 1;
        }
        describeDevice(device, facts);
    }
    wbTime_stop(GPU, "Getting GPU Data.");
    return 0;
}
