#include "support/dataset.h"
#include "support/product.h"

void generate_datasets(void) {
    add_product_dataset(1, 1, 1);
    add_product_dataset(3, 3, 3); // square: operands in the wrong order draw no error from cuBLAS
    add_product_dataset(2, 3, 4);
    add_product_dataset(300, 5, 7);
    add_product_dataset(7, 5, 300);
    add_product_dataset(5, 1000, 3);
    add_product_dataset(130, 97, 75);
}

void generate_large_dataset(void) {
    add_large_product_dataset();
}
