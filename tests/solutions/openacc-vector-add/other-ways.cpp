// Other directives, and the routines, that run the loop and move the data.
// variant: kernels
// variant: data-region
// variant: enter-and-exit
// variant: routines
// variant: short-on-the-host
// variant: timed-against-the-host
#include <accel.h>
#include <wb.h>

static bool chosen(const char *variant) {
    return strcmp(getenv("WB_VARIANT"), variant) == 0;
}

static void addOnHost(const float *a, const float *b, float *sum, int n) {
    for (int i = 0; i < n; i++)
        sum[i] = a[i] + b[i];
}

// clang-format off
static void addPresent(const float *a, const float *b, float *sum, int n) {
    #pragma acc parallel loop gang vector present(a[0:n], b[0:n], sum[0:n]) async(1)
    for (int i = 0; i < n; i++)
        sum[i] = a[i] + b[i];
    #pragma acc wait
}

static void add(float *restrict a, float *restrict b, float *restrict sum, int n) {
    if (chosen("kernels")) {
        #pragma acc kernels loop independent copyin(a[0:n], b[0:n]) copy(sum[0:n])
        for (int i = 0; i < n; i++)
            sum[i] = a[i] + b[i];
    } else if (chosen("enter-and-exit")) {
        #pragma acc enter data copyin(a[:n], b[:n]) create(sum[:n])
        addPresent(a, b, sum, n);
        #pragma acc update self(sum[:n])
        #pragma acc exit data delete(a[:n], b[:n], sum[:n])
    } else if (chosen("routines")) {
        acc_init(acc_device_nvidia);
        acc_copyin(a, n * sizeof(float));
        acc_copyin(b, n * sizeof(float));
        acc_create(sum, n * sizeof(float));
        addPresent(a, b, sum, n);
        acc_wait_all();
        acc_copyout(sum, n * sizeof(float));
    } else if (chosen("short-on-the-host")) {
        #pragma acc parallel loop if(n > 1000) copyin(a[0:n], b[0:n]) copyout(sum[0:n])
        for (int i = 0; i < n; i++)
            sum[i] = a[i] + b[i];
    } else {
        if (chosen("timed-against-the-host"))
            addOnHost(a, b, sum, n);
        #pragma acc data copyin(a[0:n], b[0:n]) copyout(sum[0:n])
        addPresent(a, b, sum, n);
    }
}
// clang-format on

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *a = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *b = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    float *sum = (float *)calloc(length, sizeof(float));
    add(a, b, sum, length);
    wbSolution(args, sum, length);
}
