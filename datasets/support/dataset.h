// What every generator shares: main(), the numbered folders, and their files.
// Nothing here returns an error: a failure ends the generator with a message and status 2.
#ifndef WB_DATASETS_DATASET_H
#define WB_DATASETS_DATASET_H

#include <stddef.h>
#include <stdint.h>

#include "libwb/array.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Each generator defines both: its datasets, smallest first, and the one for `wb bench`.
void generate_datasets(void);
void generate_large_dataset(void);

// Where `wb bench` has no GPU, it wants the large dataset about $WB_SHRINK times smaller. This
// shortens one side, of the `side_count` sides whose product is the dataset's size.
int shrunk(int side, int side_count);

// Starts the next folder, with the label that students see.
void begin_dataset(const char *label_format, ...) __attribute__((format(printf, 1, 2)));

// Gives the assignment's rules `case.NAME`.
void record_number(const char *name, double value);

// Zeroed memory that lasts until the next dataset begins.
void *new_array(size_t count, size_t size);
float *new_floats(size_t count);
int32_t *new_integers(size_t count);

// In the large dataset, .raw and .dat become .npy: text would take too long.
void save_array(const char *name, wb_array array);
void save_floats(const char *name, float *values, size_t count);
void save_integers(const char *name, int32_t *values, size_t count);
void save_flag(const char *name, int flag);

#endif
