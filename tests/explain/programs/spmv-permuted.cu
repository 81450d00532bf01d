// Sparse matrix times vector, y = A x, with A in jagged diagonal storage (JDS).
#include <wb.h>

#define BLOCK_SIZE 256

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// Rows are sorted, longest first. A row's place in that order is its rank.
struct JdsMatrix {
    int rows;
    int *rowOfRank;     // which row of A has each rank
    int *lengthOfRank;  // how many non-zeros that row has
    int *diagonalStart; // where all the rows' first non-zeros start, all their second ones, ...
    int *columns;       // the column of each non-zero
    float *values;      // and its value
};

__global__ void multiply(JdsMatrix a, const float *x, float *y) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= a.rows)
        return;
    float s = 0;
    for (int d = 0; d < a.lengthOfRank[r]; d++) {
        int k = a.diagonalStart[d] + r;
        s += a.values[k] * x[a.columns[k]];
    }
    y[r] = s;
}

// Moves an array to the device: the host's copy is freed.
template <typename T> static T *moveToDevice(T *host, int count) {
    T *device;
    check(cudaMalloc(&device, count * sizeof(T)));
    check(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
    free(host);
    return device;
}

// Reads the matrix, which the files hold in CSR form, and returns it on the device.
static JdsMatrix importMatrix(wbArg_t args) {
    int nonZeros, rowStartCount;
    int *columns = (int *)wbImport(wbArg_getInputFile(args, 0), &nonZeros, "Integer");
    int *rowStarts = (int *)wbImport(wbArg_getInputFile(args, 1), &rowStartCount, "Integer");
    float *values = (float *)wbImport(wbArg_getInputFile(args, 2), &nonZeros);

    JdsMatrix a;
    a.rows = rowStartCount - 1;
    CSRToJDS(a.rows, rowStarts, columns, values, &a.rowOfRank, &a.lengthOfRank, &a.diagonalStart,
             &a.columns, &a.values);
    free(columns);
    free(rowStarts);
    free(values);

    int diagonals = a.lengthOfRank[0];
    wbLog(TRACE, "Rows: ", a.rows, ", non-zeros: ", nonZeros, ", diagonals: ", diagonals);
    a.rowOfRank = moveToDevice(a.rowOfRank, a.rows);
    a.lengthOfRank = moveToDevice(a.lengthOfRank, a.rows);
    a.diagonalStart = moveToDevice(a.diagonalStart, diagonals);
    a.columns = moveToDevice(a.columns, nonZeros);
    a.values = moveToDevice(a.values, nonZeros);
    return a;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    JdsMatrix a = importMatrix(args);
    int length;
    float *hostX = (float *)wbImport(wbArg_getInputFile(args, 3), &length);
    float *deviceX = moveToDevice(hostX, length);
    float *hostY = (float *)malloc(a.rows * sizeof(float));
    float *deviceY;
    check(cudaMalloc(&deviceY, a.rows * sizeof(float)));

    wbTime_start(Compute, "Multiplying");
    multiply<<<(a.rows + 255) / 256, 256>>>(a, deviceX, deviceY);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Multiplying");

    check(cudaMemcpy(hostY, deviceY, a.rows * sizeof(float), cudaMemcpyDeviceToHost));
    wbSolution(args, hostY, a.rows);

    void *arrays[] = {a.rowOfRank, a.lengthOfRank, a.diagonalStart, a.columns,
                      a.values,    deviceX,        deviceY};
    for (void *array : arrays)
        check(cudaFree(array));
    free(hostY);
    return 0;
}
