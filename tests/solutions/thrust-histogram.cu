// A histogram by sorting, built from Thrust's algorithms: no kernel of your own, and no atomics.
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
    thrust::device_vector<int> values(hostInput, hostInput + length);
    thrust::sort(values.begin(), values.end());
    int binCount = values.back() + 1;

    thrust::device_vector<int> bins(binCount);
    thrust::counting_iterator<int> firstBin(0);
    thrust::upper_bound(values.begin(), values.end(), firstBin, firstBin + binCount, bins.begin());
    thrust::adjacent_difference(bins.begin(), bins.end(), bins.begin());
    wbTime_stop(Compute, "Sorting and counting");

    int *hostBins = (int *)calloc(binCount, sizeof(int));
    thrust::copy(bins.begin(), bins.end(), hostBins);
    wbSolution(args, hostBins, binCount);

    free(hostInput);
    free(hostBins);
    return 0;
}
