#include "support/dataset.h"
#include "support/random.h"

static void add_dataset(int length, int lowest) {
    begin_dataset("length %d", length);
    float *input = random_quarters(length, lowest, 4);
    double sum = 0;
    for (int i = 0; i < length; i++)
        sum += input[i];
    save_floats("input0.raw", input, length);
    save_floats("output.raw", &(float){sum}, 1);
}

void generate_datasets(void) {
    // Short lists are positive, so that no part of them can add up to 0.
    static const int lengths[] = {1, 255, 513, 2048, 2049, 4095};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        add_dataset(lengths[i], 0);
    add_dataset(8192, -3);
    add_dataset(40009, -3);
    add_dataset(300000, -3); // more sections of 512 than one section holds
}

void generate_large_dataset(void) {
    add_dataset(shrunk(1 << 26, 1), -4); // centred on 0, which keeps every partial sum exact
}
