// The host makes the answer, the data clauses fall short, or the loop does.
//
// variant: host-loop
// expect: rule-unmet
// unmet: A compute region does the work
// score: 0
//
// variant: idle-region
// expect: rule-unmet
// unmet: A compute region does the work
// score: 0
//
// variant: never-on-the-device
// expect: rule-unmet
// unmet: A compute region does the work
// score: 0
//
// variant: no-copyout
// expect: rule-unmet
// unmet: Data clauses move the arrays
// score: 45
//
// variant: last-index-for-length
// expect: rule-unmet
// unmet: Data clauses move the arrays
// score: 45
//
// variant: misses-the-last
// expect: wrong-answer
// score: 55
#include <wb.h>

static bool chosen(const char *variant) {
    return strcmp(getenv("WB_VARIANT"), variant) == 0;
}

static void addOnHost(const float *a, const float *b, float *sum, int n) {
    for (int i = 0; i < n; i++)
        sum[i] = a[i] + b[i];
}

// clang-format off
static void add(const float *a, const float *b, float *sum, int n) {
    if (chosen("host-loop")) {
        #pragma acc data copyin(a[0:n], b[0:n]) copyout(sum[0:n])
        addOnHost(a, b, sum, n);
    } else if (chosen("no-copyout")) {
        #pragma acc parallel loop copyin(a[0:n], b[0:n]) create(sum[0:n])
        for (int i = 0; i < n; i++)
            sum[i] = a[i] + b[i];
    } else {
        if (chosen("idle-region"))
            addOnHost(a, b, sum, n);
        const bool onDevice = !chosen("never-on-the-device");
        const int range = chosen("last-index-for-length") ? n - 1 : n;
        const int end = chosen("idle-region") ? 0 : chosen("misses-the-last") ? n - 1 : n;
        #pragma acc parallel loop if(onDevice) copyin(a[0:range], b[0:range]) copyout(sum[0:range])
        for (int i = 0; i < end; i++)
            sum[i] = a[i] + b[i];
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
