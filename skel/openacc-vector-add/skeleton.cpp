// Vector addition in OpenACC: sum[i] = a[i] + b[i].
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

static void addVectors(const float *a, const float *b, float *sum, int length) {
    //@@ Write the loop that adds the vectors.
    //@@ Put a directive before it, which runs it in parallel and moves the three arrays.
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
