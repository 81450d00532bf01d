#include "support/dataset.h"
#include "support/random.h"

#include <stdbool.h>

// Each value is up to `longest_step` above the one before, so short steps give many equal values.
static int32_t *sorted_list(int length, int first, int longest_step) {
    int32_t *values = new_integers(length);
    for (int i = 0; i < length; i++)
        values[i] = (i ? values[i - 1] : first) + random_integer(0, longest_step);
    return values;
}

static void add_dataset(int a_length, int a_first, int b_length, int b_first, int longest_step,
                        const char *remark) {
    begin_dataset("%d and %d values%s", a_length, b_length, remark);
    int32_t *a = sorted_list(a_length, a_first, longest_step);
    int32_t *b = sorted_list(b_length, b_first, longest_step);
    int32_t *merged = new_integers(a_length + b_length);
    for (int i = 0, j = 0, k = 0; k < a_length + b_length; k++) {
        bool takes_a = j == b_length || (i < a_length && a[i] <= b[j]);
        merged[k] = takes_a ? a[i++] : b[j++];
    }
    save_integers("input0.raw", a, a_length);
    save_integers("input1.raw", b, b_length);
    save_integers("output.raw", merged, a_length + b_length);
}

void generate_datasets(void) {
    add_dataset(1, 1, 1, 1, 99, "");
    add_dataset(9, 1, 7, 1, 9, "");
    add_dataset(1, 900, 300, 1, 9, "");
    add_dataset(511, 1, 514, 1, 1, ", many equal");
    add_dataset(1500, 20000, 700, 1, 9, ", all of the second list first");
    add_dataset(3000, -9000, 1096, 1, 5, ", little overlap");
    add_dataset(20011, -5000, 13000, -5000, 9, "");
}

void generate_large_dataset(void) {
    add_dataset(shrunk(1 << 24, 1), 1, shrunk(1 << 24, 1), 1, 9, "");
}
