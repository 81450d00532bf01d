// Vector addition in OpenACC: sum[i] = a[i] + b[i].
#include <wb.h>

static void addVectors(const float *a, const float *b, float *sum, int length) {
#pragma acc parallel loop copyin(a [0:length], b [0:length]) copyout(sum [0:length])
    for (int i = 0; i < length; i++)
        sum[i] = a[i] + b[i];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *a = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *b = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    float *sum = (float *)calloc(length, sizeof(float));
    wbLog(TRACE, "The length is ", length);

    wbTime_start(Compute, "Copying and adding");
    addVectors(a, b, sum, length);
    wbTime_stop(Compute, "Copying and adding");

    wbSolution(args, sum, length);

    free(a);
    free(b);
    free(sum);
    return 0;
}
