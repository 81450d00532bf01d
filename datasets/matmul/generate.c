#include "support/dataset.h"
#include "support/product.h"

void generate_datasets(void) {
    add_product_dataset(1, 1, 1);
    add_product_dataset(16, 16, 16);
    add_product_dataset(15, 16, 17);
    add_product_dataset(33, 31, 32);
    add_product_dataset(300, 5, 7);
    add_product_dataset(7, 5, 300);
    add_product_dataset(5, 1000, 3);
    add_product_dataset(70, 53, 97);
}

void generate_large_dataset(void) {
    add_large_product_dataset();
}
