#include "support/dataset.h"
#include "support/random.h"

// Some courses cap a bin at 127. No count here comes near that, so their solutions pass too.
static void add_dataset(int length, int lowest, int highest) {
    begin_dataset("length %d", length);
    int32_t *input = new_integers(length), *bins = new_integers(highest + 1);
    int largest = 0;
    for (int i = 0; i < length; i++) {
        input[i] = random_integer(lowest, highest);
        bins[input[i]]++;
        if (input[i] > largest)
            largest = input[i];
    }
    save_integers("input.raw", input, length);
    save_integers("output.raw", bins, largest + 1);
}

void generate_datasets(void) {
    add_dataset(1, 2, 9);
    add_dataset(16, 0, 3);
    add_dataset(100, 40, 40);
    add_dataset(513, 0, 4095);
    add_dataset(6000, 0, 299);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(1 << 24, 1), 0, (1 << 20) - 1);
}
