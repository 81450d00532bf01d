// Tensor cores, register by register: every product's layout and rounding, and where the
// instructions that move matrices put each element.
// arch: 90
#include "tensor.cuh"

constexpr int MOST_ROWS = 192, LINES = 32, LINE_BYTES = 144, MATRIX_BYTES = LINES * LINE_BYTES;

struct Row {
    char name[88];
    alignas(16) uint32_t words[THREADS][LANE_BYTES / 4];
};

__device__ int thread() {
    return blockIdx.x * 32 + threadIdx.x;
}

__device__ __noinline__ uint32_t *next_row(Row *&row, const char *name) {
    for (int i = 0; thread() == 0 && name[i]; i++)
        row->name[i] = name[i];
    return row++->words[thread()];
}

// The result starts as c, so its registers that the instruction leaves alone are known too.
#define RUN(op, width, A, B, C, METADATA, operands)                                                \
    asm volatile("{ .reg ." #width " a<8>, b<8>, c<8>, d<8>;" LOAD_##width("a", "%1")              \
                     LOAD_##width("b", "%2") LOAD_##width("c", "%3") LOAD_##width("d", "%3") op    \
                 " " operands ";" STORE_##width("d", "%0") "}"                                     \
                 :                                                                                 \
                 : "l"(next_row(row, op)), "l"(&pools->lanes[A][0][thread()]),                     \
                   "l"(&pools->lanes[B][1][thread()]), "l"(&pools->lanes[C][2][thread()]),         \
                   "r"(*(uint32_t *)&pools->lanes[METADATA][0][thread()])                          \
                 : "memory")

// na, nb and nc count each operand's registers.
#define OPERANDS(na, nb, nc) LIST##nc("d") "," LIST##na("a") "," LIST##nb("b") "," LIST##nc("c")
#define PRODUCT(op, A, B, C, na, nb, nc) RUN(op, b32, A, B, C, bits, OPERANDS(na, nb, nc))
#define MMA(shape, types, ...) PRODUCT("mma.sync.aligned." shape ".row.col" types, __VA_ARGS__)
#define DOUBLES(op, na, nb, nc)                                                                    \
    RUN(op ".f64.f64.f64.f64", b64, f64, f64, f64, bits, OPERANDS(na, nb, nc))
#define SPARSE(shape, types, A, B, C, na, nb, nc, selector)                                        \
    RUN("mma.sp::ordered_metadata.sync.aligned." shape ".row.col" types, b32, A, B, C,             \
        A == tf32 ? ONE_OF_TWO : PAIRS_OF_FOUR, OPERANDS(na, nb, nc) ", %4, " #selector)

__device__ void dense_products(Row *&row, const Pools *pools) {
    MMA("m16n8k16", ".f32.f16.f16.f32", f16, f16, f32, 4, 2, 4);
    MMA("m16n8k8", ".f32.f16.f16.f32", f16, f16, f32, 2, 1, 4);
    MMA("m16n8k16", ".f16.f16.f16.f16", f16, f16, f16, 4, 2, 2);
    MMA("m16n8k8", ".f16.f16.f16.f16", f16, f16, f16, 2, 1, 2);
    MMA("m16n8k16", ".f32.bf16.bf16.f32", bf16, bf16, f32, 4, 2, 4);
    MMA("m16n8k8", ".f32.bf16.bf16.f32", bf16, bf16, f32, 2, 1, 4);
    MMA("m16n8k8", ".f32.tf32.tf32.f32", tf32, tf32, f32, 4, 2, 4);
    MMA("m16n8k4", ".f32.tf32.tf32.f32", tf32, tf32, f32, 2, 1, 4);
    MMA("m16n8k32", ".f32.e4m3.e4m3.f32", e4m3, e4m3, f32, 4, 2, 4);
    MMA("m16n8k32", ".f32.e5m2.e4m3.f32", e5m2, e4m3, f32, 4, 2, 4);
    MMA("m16n8k16", ".f32.e4m3.e5m2.f32", e4m3, e5m2, f32, 2, 1, 4);
    MMA("m16n8k32", ".f16.e4m3.e5m2.f16", e4m3, e5m2, f16, 4, 2, 2);
    MMA("m8n8k16", ".s32.s8.u8.s32", bits, bits, s32, 1, 1, 2);
    MMA("m16n8k16", ".s32.u8.u8.s32", bits, bits, s32, 2, 1, 4);
    MMA("m16n8k32", ".satfinite.s32.s8.s8.s32", bits, bits, s32, 4, 2, 4);
    MMA("m8n8k32", ".s32.s4.s4.s32", bits, bits, s32, 1, 1, 2);
    MMA("m16n8k32", ".s32.u4.s4.s32", bits, bits, s32, 2, 1, 4);
    MMA("m16n8k64", ".s32.u4.u4.s32", bits, bits, s32, 4, 2, 4);
    MMA("m8n8k128", ".s32.b1.b1.s32.xor.popc", bits, bits, s32, 1, 1, 2);
    MMA("m16n8k128", ".s32.b1.b1.s32.and.popc", bits, bits, s32, 2, 1, 4);
    MMA("m16n8k256", ".s32.b1.b1.s32.xor.popc", bits, bits, s32, 4, 2, 4);
    DOUBLES("mma.sync.aligned.m8n8k4.row.col", 1, 1, 2);
    DOUBLES("mma.sync.aligned.m16n8k4.row.col", 2, 1, 4);
    DOUBLES("mma.sync.aligned.m16n8k8.row.col", 4, 2, 4);
    DOUBLES("mma.sync.aligned.m16n8k16.row.col", 8, 4, 4);
    DOUBLES("mma.sync.aligned.m8n8k4.row.col.rz", 1, 1, 2);
    PRODUCT("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32", f16, f16, f32, 2, 2, 8);
    PRODUCT("mma.sync.aligned.m8n8k4.col.row.f32.f16.f16.f32", f16, f16, f32, 2, 2, 8);
    PRODUCT("mma.sync.aligned.m8n8k4.row.row.f16.f16.f16.f16", f16, f16, f16, 2, 2, 4);
}

__device__ void sparse_products(Row *&row, const Pools *pools) {
    SPARSE("m16n8k16", ".f32.f16.f16.f32", f16, f16, f32, 2, 2, 4, 2);
    SPARSE("m16n8k32", ".f32.bf16.bf16.f32", bf16, bf16, f32, 4, 4, 4, 1);
    SPARSE("m16n8k32", ".f16.f16.f16.f16", f16, f16, f16, 4, 4, 2, 0);
    SPARSE("m16n8k8", ".f32.tf32.tf32.f32", tf32, tf32, f32, 2, 2, 4, 3);
    SPARSE("m16n8k16", ".f32.tf32.tf32.f32", tf32, tf32, f32, 4, 4, 4, 1);
    SPARSE("m16n8k32", ".s32.s8.u8.s32", bits, bits, s32, 2, 2, 4, 1);
    SPARSE("m16n8k64", ".s32.s8.s8.s32", bits, bits, s32, 4, 4, 4, 0);
    SPARSE("m16n8k64", ".s32.u4.s4.s32", bits, bits, s32, 2, 2, 4, 1);
    SPARSE("m16n8k128", ".s32.s4.s4.s32", bits, bits, s32, 4, 4, 4, 0);
    SPARSE("m16n8k64", ".f32.e4m3.e5m2.f32", e4m3, e5m2, f32, 4, 4, 4, 0);
}

#define WMMA(shape, types, ...) PRODUCT("wmma.mma.sync.aligned.row.col." shape types, __VA_ARGS__)
#define WMMA_OF_SHAPE(shape, bfloat_a, bfloat_b, bytes_a, bytes_b)                                 \
    WMMA(shape, ".f32.f32", f16, f16, f32, 8, 8, 8);                                               \
    PRODUCT("wmma.mma.sync.aligned.col.row." shape ".f16.f16", f16, f16, f16, 8, 8, 4);            \
    WMMA(shape, ".f32.bf16.bf16.f32", bf16, bf16, f32, bfloat_a, bfloat_b, 8);                     \
    WMMA(shape, ".s32.s8.s8.s32.satfinite", bits, bits, s32, bytes_a, bytes_b, 8)

__device__ void wmma_products(Row *&row, const Pools *pools) {
    WMMA_OF_SHAPE("m16n16k16", 4, 4, 2, 2);
    WMMA_OF_SHAPE("m32n8k16", 8, 2, 4, 1);
    WMMA_OF_SHAPE("m8n32k16", 2, 8, 1, 4);
    RUN("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f16", b32, f16, f16, f16, bits,
        LIST8("d") "," LIST8("a") "," LIST8("b") "," LIST4("c"));
    RUN("wmma.mma.sync.aligned.row.col.m16n16k16.f16.f32", b32, f16, f16, f32, bits,
        LIST4("d") "," LIST8("a") "," LIST8("b") "," LIST8("c"));
    WMMA("m16n16k8", ".f32.tf32.tf32.f32", tf32, tf32, f32, 4, 4, 8);
    WMMA("m8n8k32", ".s32.u4.u4.s32", bits, bits, s32, 1, 1, 2);
    PRODUCT("wmma.mma.and.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32", bits, bits, s32, 1, 1,
            2);
    DOUBLES("wmma.mma.sync.aligned.row.col.m8n8k4.rp", 1, 1, 2);
}

// Runs `text` on the matrix at %1, with the lane's own line of it at %2, and keeps the registers.
#define MOVE(name, width, text)                                                                    \
    asm volatile(                                                                                  \
        "{ .reg ." #width " d<8>;" LOAD_##width("d", "%3") text ";" STORE_##width("d", "%0") "}"   \
        :                                                                                          \
        : "l"(next_row(row, name)), "l"(matrix), "l"(line), "l"(&pools->lanes[bits][0][thread()])  \
        : "memory")
#define LOAD_AS(op, width, count, stride)                                                          \
    MOVE(op, width, op " " LIST##count("d") ", [%1], " #stride)
#define LOAD(which, shape, type, count, stride)                                                    \
    LOAD_AS("wmma.load." which ".sync.aligned.row." shape type, b32, count, stride);               \
    LOAD_AS("wmma.load." which ".sync.aligned.col." shape type, b32, count, stride)
#define LOADS_OF_SHAPE(shape, bfloat_a, bfloat_b, bytes_a, bytes_b)                                \
    LOAD("a", shape, ".f16", 8, 72);                                                               \
    LOAD("b", shape, ".f16", 8, 72);                                                               \
    LOAD("c", shape, ".f16", 4, 72);                                                               \
    LOAD("c", shape, ".f32", 8, 36);                                                               \
    LOAD("c", shape, ".s32", 8, 36);                                                               \
    LOAD("a", shape, ".bf16", bfloat_a, 72);                                                       \
    LOAD("b", shape, ".bf16", bfloat_b, 72);                                                       \
    LOAD("a", shape, ".u8", bytes_a, 144);                                                         \
    LOAD("b", shape, ".s8", bytes_b, 144)
#define LDMATRIX(modifiers, count)                                                                 \
    MOVE("ldmatrix" modifiers, b32,                                                                \
         "ldmatrix.sync.aligned.m8n8" modifiers ".b16 " LIST##count("d") ", [%2]")
// What a store left is read back, 16 bytes from each of two lines.
#define STORE(name, text)                                                                          \
    MOVE(name, b32,                                                                                \
         "bar.warp.sync -1;" text                                                                  \
         "; bar.warp.sync -1; ld.v4.b32 " LIST4("d") ", [%2]; ld.v4.b32 {d4,d5,d6,d7}, [%2+16]")
#define STMATRIX(modifiers, count)                                                                 \
    STORE("stmatrix" modifiers,                                                                    \
          "stmatrix.sync.aligned.m8n8" modifiers ".b16 [%2], " LIST##count("d"))
#define WMMA_STORE(op, count, stride)                                                              \
    STORE("wmma.store.d." op,                                                                      \
          "wmma.store.d.sync.aligned." op " [%1], " LIST##count("d") ", " #stride)

__device__ void moves(Row *&row, const Pools *pools) {
    // In the first two trials each byte tells where it is, which makes a layout easy to read off.
    __shared__ __align__(32) uint8_t matrix[MATRIX_BYTES];
    for (int i = threadIdx.x; i < MATRIX_BYTES; i += 32)
        matrix[i] = blockIdx.x == 0   ? i / LINE_BYTES
                    : blockIdx.x == 1 ? i % LINE_BYTES
                                      : random_bits(i + thread());
    __syncwarp();
    uint8_t *line = matrix + threadIdx.x * 5 % LINES * LINE_BYTES;
    LOADS_OF_SHAPE("m16n16k16", 4, 4, 2, 2);
    LOADS_OF_SHAPE("m32n8k16", 8, 2, 4, 1);
    LOADS_OF_SHAPE("m8n32k16", 2, 8, 1, 4);
    LOAD("a", "m16n16k8", ".tf32", 4, 36);
    LOAD("b", "m16n16k8", ".tf32", 4, 36);
    LOAD("c", "m16n16k8", ".f32", 8, 36);
    LOAD("c", "m8n8k32", ".s32", 2, 36);
    LOAD_AS("wmma.load.a.sync.aligned.row.m8n8k32.s4", b32, 1, 288);
    LOAD_AS("wmma.load.b.sync.aligned.col.m8n8k128.b1", b32, 1, 1152);
    LOAD_AS("wmma.load.a.sync.aligned.col.m8n8k4.f64", b64, 1, 18);
    LOAD_AS("wmma.load.b.sync.aligned.col.m8n8k4.f64", b64, 1, 18);
    LOAD_AS("wmma.load.c.sync.aligned.row.m8n8k4.f64", b64, 2, 18);
    LDMATRIX(".x1", 1);
    LDMATRIX(".x2.trans", 2);
    LDMATRIX(".x4", 4);
    LDMATRIX(".x4.trans", 4);
    MOVE("movmatrix", b32, "movmatrix.sync.aligned.m8n8.trans.b16 d0, d0");
    STMATRIX(".x1.trans", 1);
    STMATRIX(".x2", 2);
    STMATRIX(".x4.trans", 4);
    WMMA_STORE("row.m16n16k16.f16", 4, 72);
    WMMA_STORE("col.m8n32k16.f16", 4, 72);
    WMMA_STORE("row.m32n8k16.f32", 8, 36);
    WMMA_STORE("col.m8n32k16.s32", 8, 36);
    WMMA_STORE("col.m8n8k128.s32", 2, 36);
}

__global__ void tensor_cores(Row *row, const Pools *pools) {
    dense_products(row, pools);
    sparse_products(row, pools);
    wmma_products(row, pools);
    moves(row, pools);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    Buffer<Pools> pools(1);
    Buffer<Row> rows(MOST_ROWS);
    fill(*pools);
    tensor_cores<<<TRIALS, 32>>>(rows, pools);
    wait_for_device();
    for (const Row *row = rows; row->name[0]; row++)
        print_digest(row->name, *row->words, THREADS * LANE_BYTES / 4);
}
