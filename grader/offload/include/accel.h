/* The name of this header under PGI's compilers. */
#include <openacc.h>
