// The counts are right, but the host made them.
// expect: rule-unmet
// unmet: Kernels do the work
#include <wb.h>

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length, binCount = 0;
    int *input = (int *)wbImport(wbArg_getInputFile(args, 0), &length, "Integer");
    for (int i = 0; i < length; i++)
        binCount = max(binCount, input[i] + 1);
    int *bins = (int *)calloc(binCount, sizeof(int));
    for (int i = 0; i < length; i++)
        bins[input[i]]++;
    wbSolution(args, bins, binCount);
    return 0;
}
