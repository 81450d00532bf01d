// A histogram by sorting, built from Thrust's algorithms: no kernel of your own, and no atomics.
// README.md explains the task. Write your code at each //@@ mark.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sort.h>
#include <wb.h>

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    int *hostInput = (int *)wbImport(wbArg_getInputFile(args, 0), &length, "Integer");
    wbLog(TRACE, "The length is ", length);

    wbTime_start(Compute, "Sorting and counting");
    //@@ Copy the input into a thrust::device_vector, and sort it.
    int binCount = 1; //@@ Make this the largest value plus 1.
    //@@ For each bin, find how many values are no larger than it. Then take differences.
    wbTime_stop(Compute, "Sorting and counting");

    int *hostBins = (int *)calloc(binCount, sizeof(int));
    //@@ Copy the counts into hostBins.
    wbSolution(args, hostBins, binCount);

    free(hostInput);
    free(hostBins);
    return 0;
}
