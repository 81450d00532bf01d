#include "support/dataset.h"
#include "support/product.h"

void generate_datasets(void) {
    add_exact_product_dataset(1, 1, 1);
    add_exact_product_dataset(16, 16, 16);
    add_exact_product_dataset(32, 64, 32);
    add_exact_product_dataset(31, 33, 35);
    add_exact_product_dataset(150, 5, 7);
    add_exact_product_dataset(7, 5, 150);
    add_exact_product_dataset(5, 500, 3);
    add_exact_product_dataset(97, 130, 70);
}

void generate_large_dataset(void) {
    add_exact_product_dataset(shrunk(2048, 2), 512, shrunk(2048, 2));
}
