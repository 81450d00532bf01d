#ifndef WB_DATASETS_PRODUCT_H
#define WB_DATASETS_PRODUCT_H

// A dataset of A (rows x inner), B (inner x columns) and their product.
void add_product_dataset(int rows, int inner, int columns);
// The same, of quarters. They fit a half, and their sums are exact in float.
void add_exact_product_dataset(int rows, int inner, int columns);

// The same size for every product assignment, so that their times can be compared.
void add_large_product_dataset(void);

#endif
