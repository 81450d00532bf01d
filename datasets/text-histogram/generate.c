#include "support/dataset.h"
#include "support/random.h"

enum { BINS = 128 };

// As in prose, a few characters are far commoner than the rest.
static uint8_t random_character(void) {
    static const char common[] = "   eeettaoinsr";
    if (random_integer(0, 2) == 0)
        return random_integer(' ', BINS - 1);
    return common[random_integer(0, sizeof common - 2)];
}

static void add_dataset(int length) {
    begin_dataset("length %d", length);
    uint8_t *text = new_array(length, 1);
    int32_t *bins = new_integers(BINS);
    for (int i = 0; i < length; i++) {
        text[i] = random_character();
        bins[text[i]]++;
    }
    save_array("input.txt", wb_vector(WB_UINT8, text, length));
    save_integers("output.raw", bins, BINS);
}

void generate_datasets(void) {
    static const int lengths[] = {1, 43, 255, 256, 1025, 10000, 100003};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        add_dataset(lengths[i]);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(1 << 27, 1));
}
