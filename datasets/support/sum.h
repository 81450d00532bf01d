#ifndef WB_DATASETS_SUM_H
#define WB_DATASETS_SUM_H

// A dataset of two vectors and their sum.
void add_sum_dataset(int length);

#endif
