#include "support/dataset.h"
#include "support/random.h"

static void add_dataset(int length, int lowest) {
    begin_dataset("length %d", length);
    float *input = random_quarters(length, lowest, 4), *output = new_floats(length);
    double sum = 0;
    for (int i = 0; i < length; i++) {
        sum += input[i];
        output[i] = sum;
    }
    save_floats("input.raw", input, length);
    save_floats("output.raw", output, length);
}

void generate_datasets(void) {
    static const int lengths[] = {1, 31, 255, 512, 513, 2049};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        add_dataset(lengths[i], 0);
    add_dataset(8192, -3);
    add_dataset(40009, -3);
    add_dataset(512 * 512, -3); // the most that the handout allows
}

void generate_large_dataset(void) {
    add_dataset(shrunk(2048 * 2048, 1), -4); // centred on 0, which keeps every sum exact
}
