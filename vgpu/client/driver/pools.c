// Memory pools, and the accounts of graphs' memory. Handles and structures are the runtime's.
#include "client/driver/driver.h"

SAME_CALL(cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool)
SAME_CALL(cuDeviceGetMemPool, cudaDeviceGetMemPool)
SAME_CALL(cuDeviceSetMemPool, cudaDeviceSetMemPool)
SAME_CALL(cuMemGetDefaultMemPool, cudaMemGetDefaultMemPool)
SAME_CALL(cuMemGetMemPool, cudaMemGetMemPool)
SAME_CALL(cuMemSetMemPool, cudaMemSetMemPool)
SAME_CALL(cuMemPoolCreate, cudaMemPoolCreate)
SAME_CALL(cuMemPoolDestroy, cudaMemPoolDestroy)
SAME_CALL(cuMemPoolTrimTo, cudaMemPoolTrimTo)
SAME_CALL(cuMemPoolGetAttribute, cudaMemPoolGetAttribute)
SAME_CALL(cuMemPoolSetAttribute, cudaMemPoolSetAttribute)
SAME_CALL(cuMemPoolGetAccess, cudaMemPoolGetAccess)
SAME_CALL(cuMemPoolSetAccess, cudaMemPoolSetAccess)
SAME_ORDERED_CALL(cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync)

SAME_CALL(cuDeviceGetGraphMemAttribute, cudaDeviceGetGraphMemAttribute)
SAME_CALL(cuDeviceSetGraphMemAttribute, cudaDeviceSetGraphMemAttribute)
SAME_CALL(cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim)
