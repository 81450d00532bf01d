// CodeMirror's C++ mode, with CUDA's own words.

const QUALIFIERS = `__global__ __device__ __host__ __shared__ __constant__ __managed__ __restrict__
  __forceinline__ __launch_bounds__ __cluster_dims__ __grid_constant__`;
const BUILT_INS = `threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncwarp __threadfence
  __threadfence_block __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync
  __any_sync __all_sync atomicAdd atomicSub atomicMin atomicMax atomicExch atomicCAS atomicAnd atomicOr
  atomicXor atomicInc atomicDec`;
const TYPES = "dim3 size_t half half2 float2 float4 int2 int4 cudaError_t cudaStream_t cudaEvent_t";

/** @param {string} text @returns {Object<string, boolean>} */
function wordSet(text) {
  return Object.fromEntries(text.split(/\s+/).map((word) => [word, true]));
}

const cpp = CodeMirror.resolveMode("text/x-c++src");
const types = wordSet(TYPES);
CodeMirror.defineMIME("text/x-cuda", {
  ...cpp,
  builtin: wordSet(`${QUALIFIERS} ${BUILT_INS}`),
  types: (word) => Object.hasOwn(types, word) || cpp.types(word),
  // C++'s own hook would take every name with two underscores for a reserved one.
  isReservedIdentifier: null,
});
