#include "support/dataset.h"
#include "support/random.h"

enum { BINS = 4096, BIN_CAP = 127 };

// About `scattered` of the values fall in any bin; the rest crowd into `crowded` bins.
static void add_dataset(int length, int scattered, int crowded) {
    begin_dataset("length %d%s", length, scattered < length ? ", some bins crowded" : "");
    int32_t *input = new_integers(length), *bins = new_integers(BINS);
    int32_t *favourites = counting_numbers(BINS);
    choose_to_front(favourites, BINS, crowded);
    for (int i = 0; i < length; i++) {
        int choices = random_integer(1, length) <= scattered ? BINS : crowded;
        input[i] = favourites[random_integer(0, choices - 1)];
    }
    if (length > 2) { // both end bins are used
        input[0] = BINS - 1;
        input[length - 1] = 0;
    }
    for (int i = 0; i < length; i++)
        bins[input[i]] += bins[input[i]] < BIN_CAP;
    save_integers("input.raw", input, length);
    save_integers("output.raw", bins, BINS);
}

void generate_datasets(void) {
    add_dataset(1, 1, 0);
    add_dataset(255, 255, 0);
    add_dataset(512, 0, 1);
    add_dataset(1025, 1025, 0);
    add_dataset(5000, 1000, 32); // counts on both sides of the cap
    add_dataset(70001, 60000, 20);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(1 << 24, 1), 64 * BINS, BINS / 2);
}
