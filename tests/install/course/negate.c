#include <wb.h>

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *values = wbImport(wbArg_getInputFile(args, 0), &length);
    for (int i = 0; i < length; i++)
        values[i] = -values[i];
    bool correct = wbSolution(args, values, length);
    free(values);
    return !correct;
}
