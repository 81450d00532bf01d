#include "support/dataset.h"
#include "support/sum.h"

// Only a few, since in the sandbox each run compiles the kernel afresh.
void generate_datasets(void) {
    static const int lengths[] = {1, 257, 30001};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        add_sum_dataset(lengths[i]);
}

void generate_large_dataset(void) {
    add_sum_dataset(shrunk(1 << 25, 1));
}
