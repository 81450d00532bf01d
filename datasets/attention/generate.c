#include "support/dataset.h"
#include "support/random.h"

#include <math.h>

typedef struct {
    int count, width;
    const float *keys, *values;
    double *weights; // room for one query's
} KeysAndValues;

static void attend(const KeysAndValues *pairs, const float *query, float *output) {
    const int width = pairs->width;
    double largest = -INFINITY, sum = 0, *weights = pairs->weights;
    for (int key = 0; key < pairs->count; key++) {
        weights[key] = 0;
        for (int i = 0; i < width; i++)
            weights[key] += (double)query[i] * pairs->keys[key * width + i];
        weights[key] /= sqrt(width);
        largest = fmax(largest, weights[key]);
    }
    for (int key = 0; key < pairs->count; key++) {
        weights[key] = exp(weights[key] - largest);
        sum += weights[key];
    }
    for (int i = 0; i < width; i++) {
        double total = 0;
        for (int key = 0; key < pairs->count; key++)
            total += weights[key] * pairs->values[key * width + i];
        output[i] = (float)(total / sum);
    }
}

// `lift` goes into the first column of every query and key, and so raises all the scores alike.
static void add_dataset(int query_count, int key_count, int width, float lift) {
    begin_dataset("%d queries, %d keys, %d wide%s", query_count, key_count, width,
                  lift ? ", large scores" : "");
    // Quarters keep the dot products exact, however large.
    float *queries = random_quarters((size_t)query_count * width, -2, 2);
    float *keys = random_quarters((size_t)key_count * width, -2, 2);
    float *values = random_thousandths((size_t)key_count * width, -1, 3);
    for (int i = 0; lift && i < query_count; i++)
        queries[i * width] = lift;
    for (int i = 0; lift && i < key_count; i++)
        keys[i * width] = lift;
    const KeysAndValues pairs = {key_count, width, keys, values,
                                 new_array(key_count, sizeof(double))};
    float *output = new_floats((size_t)query_count * width);
    for (int query = 0; query < query_count; query++)
        attend(&pairs, queries + query * width, output + query * width);
    save_array("queries.raw", wb_matrix(WB_FLOAT32, queries, query_count, width));
    save_array("keys.raw", wb_matrix(WB_FLOAT32, keys, key_count, width));
    save_array("values.raw", wb_matrix(WB_FLOAT32, values, key_count, width));
    save_array("output.raw", wb_matrix(WB_FLOAT32, output, query_count, width));
}

void generate_datasets(void) {
    add_dataset(1, 1, 1, 0);
    add_dataset(4, 5, 3, 0);
    add_dataset(8, 32, 32, 0);
    add_dataset(9, 33, 64, 0);
    add_dataset(70, 3, 33, 0);
    add_dataset(5, 100, 16, 20);
    add_dataset(100, 203, 20, 0);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(4096, 2), shrunk(2048, 2), 64, 0);
}
