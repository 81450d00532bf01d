// It overruns the first dataset, and leaves out the end of the second.
#define COVERED 8
#include "right.cu"
