#include "support/dataset.h"
#include "support/random.h"

enum { KEY_VALUES = 1 << 16 };

// Only the bits of `mask` vary.
static void add_dataset(int length, int mask, const char *remark) {
    begin_dataset("%d keys%s", length, remark);
    int32_t *keys = new_integers(length), *order = new_integers(length);
    int32_t *starts = new_integers(KEY_VALUES + 1);
    for (int i = 0; i < length; i++) {
        keys[i] = random_integer(0, KEY_VALUES - 1) & mask;
        starts[keys[i] + 1]++;
    }
    for (int key = 0; key < KEY_VALUES; key++)
        starts[key + 1] += starts[key];
    for (int i = 0; i < length; i++)
        order[starts[keys[i]]++] = i;
    save_integers("input.raw", keys, length);
    save_integers("output.raw", order, length);
}

void generate_datasets(void) {
    add_dataset(2, 0, ", both equal");
    add_dataset(31, 0x000f, " below 16");
    add_dataset(256, 0xffff, "");
    add_dataset(257, 0x8001, ", many equal");
    add_dataset(1000, 0xf000, " that differ only in the top bits");
    add_dataset(9001, 0xffff, "");
}

void generate_large_dataset(void) {
    add_dataset(shrunk(1 << 23, 1), 0xffff, "");
}
