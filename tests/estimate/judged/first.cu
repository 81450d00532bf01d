// arch: 90
// The kernels that the estimate is judged on. No constant may be fitted to them.
#include "harness.cuh"

#include "combining.cuh"
#include "computing.cuh"
#include "convolving.cuh"
#include "moving.cuh"
#include "multiplying.cuh"

void run_jobs() {
    copy_jobs();
    gather_jobs();
    transpose_jobs();
    multiply_jobs();
    reduce_jobs();
    scan_jobs();
    count_jobs();
    convolve_jobs();
    compute_jobs();
}
