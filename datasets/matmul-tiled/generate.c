#include "support/dataset.h"
#include "support/product.h"

void generate_datasets(void) {
    add_product_dataset(1, 1, 1);
    add_product_dataset(16, 16, 16);
    add_product_dataset(15, 17, 16);
    add_product_dataset(31, 33, 35);
    add_product_dataset(300, 5, 7);
    add_product_dataset(7, 5, 300);
    add_product_dataset(5, 1000, 3);
    add_product_dataset(64, 64, 64);
    add_product_dataset(97, 83, 70);
}

void generate_large_dataset(void) {
    add_large_product_dataset();
}
