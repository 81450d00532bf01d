#include "support/sum.h"

#include "support/dataset.h"
#include "support/random.h"

void add_sum_dataset(int length) {
    begin_dataset("length %d", length);
    // The ranges keep every sum from 0.
    float *a = random_thousandths(length, -4, 4), *b = random_thousandths(length, 5, 20);
    float *sum = new_floats(length);
    for (int i = 0; i < length; i++)
        sum[i] = (double)a[i] + b[i];
    save_floats("input0.raw", a, length);
    save_floats("input1.raw", b, length);
    save_floats("output.raw", sum, length);
}
