#include "support/dataset.h"
#include "support/sum.h"

void generate_datasets(void) {
    static const int lengths[] = {1, 31, 255, 256, 257, 1025, 70001};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        add_sum_dataset(lengths[i]);
}

void generate_large_dataset(void) {
    add_sum_dataset(shrunk(1 << 25, 1));
}
