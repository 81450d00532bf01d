// Threads follow seeded random scripts of memory accesses, and the race checker must agree with a
// comparison of every pair of accesses.
#include <cstdio>
#include <random>
#include <vector>

extern "C" {
#include "check/findings.h"
extern vgpu_checks *vgpu_the_checks;
}

constexpr int BLOCKS = 2, THREADS = 80, PHASES = 3, STEPS = 3, WORDS = 512, SCRIPTS = 300;

enum Action { NOTHING, READ, WRITE, READ_PAIR, ADD, READ_BYTE, WRITE_BYTE };

struct Step {
    Action action;
    int byte;
};

// By phase, step, block and thread.
using Script = std::vector<Step>;

template <bool SHARED> __global__ void follow(const Step *script, int *global, int *sums) {
    __shared__ __align__(8) int shared[WORDS];
    for (int i = threadIdx.x; i < WORDS; i += THREADS)
        shared[i] = -1;
    char *memory = reinterpret_cast<char *>(SHARED ? shared : global);
    int sum = 0;
    for (int i = 0; i < PHASES * STEPS; i++) {
        if (i % STEPS == 0)
            __syncthreads();
        int number = (i * BLOCKS + blockIdx.x) * THREADS + threadIdx.x;
        Step step = script[number];
        int *word = reinterpret_cast<int *>(memory + step.byte);
        if (step.action == READ)
            sum += *word;
        else if (step.action == WRITE)
            *word = number;
        else if (step.action == READ_PAIR) {
            int2 pair = *reinterpret_cast<int2 *>(word);
            sum += pair.x * pair.y;
        } else if (step.action == ADD)
            atomicAdd(word, 1);
        else if (step.action == READ_BYTE)
            sum += memory[step.byte];
        else if (step.action == WRITE_BYTE)
            memory[step.byte] = number;
    }
    sums[blockIdx.x * THREADS + threadIdx.x] = sum;
}

static int size_of(Action action) {
    return action == READ_PAIR ? 8 : action >= READ_BYTE ? 1 : 4;
}

static bool reads(Action action) {
    return action == READ || action == READ_PAIR || action == READ_BYTE;
}

static bool race(const Script &script, int i, int j, bool shared) {
    constexpr int GRID = BLOCKS * THREADS;
    const Step a = script[i], b = script[j];
    if (!a.action || !b.action || a.byte >= b.byte + size_of(b.action) ||
        b.byte >= a.byte + size_of(a.action) || (reads(a.action) && reads(b.action)) ||
        (a.action == ADD && b.action == ADD) || i % GRID == j % GRID)
        return false;
    if (i % GRID / THREADS != j % GRID / THREADS)
        return !shared;
    return i / GRID / STEPS == j / GRID / STEPS;
}

static bool races_with_any(const Script &script, int i, bool shared) {
    for (size_t j = 0; j < script.size(); j++)
        if (race(script, i, j, shared))
            return true;
    return false;
}

// Steps that would race are left out. Strides of 0, 1 and 3 give the patterns of real kernels.
static Script sound_script(std::mt19937 &random, bool shared, Action last) {
    Script script(PHASES * STEPS * BLOCKS * THREADS);
    for (size_t row = 0; row < script.size(); row += THREADS) {
        const Action action = Action(1 + random() % last);
        const int start = random() % WORDS, stride = random() % 5, size = size_of(action);
        for (int t = 0; t < THREADS; t++) {
            int element = stride == 4 ? random() % WORDS : start + t * stride;
            script[row + t] = {action, element * size % (4 * WORDS)};
            if (races_with_any(script, row + t, shared))
                script[row + t] = {};
        }
    }
    return script;
}

static void plant_race(std::mt19937 &random, Script &script, bool shared) {
    for (;;) {
        int i = random() % script.size();
        Step before = script[i];
        script[i] = {random() % 2 ? READ : WRITE, int(random() % WORDS) * 4};
        if (races_with_any(script, i, shared))
            return;
        script[i] = before;
    }
}

static uint64_t races_found() {
    uint64_t count = 0;
    for (const vgpu_finding *finding = vgpu_first_finding(vgpu_the_checks); finding;
         finding = finding->next)
        count += finding->key.kind == FINDING_RACE ? finding->count : 0;
    return count;
}

static bool finds_race(const Script &script, bool shared) {
    const uint64_t before = races_found();
    Step *steps;
    int *memory;
    cudaMalloc(&steps, script.size() * sizeof(Step));
    cudaMalloc(&memory, (WORDS + BLOCKS * THREADS) * sizeof(int));
    cudaMemcpy(steps, script.data(), script.size() * sizeof(Step), cudaMemcpyHostToDevice);
    cudaMemset(memory, 0xFF, WORDS * sizeof(int));
    (shared ? follow<true> : follow<false>)<<<BLOCKS, THREADS>>>(steps, memory, memory + WORDS);
    cudaFree(steps);
    cudaFree(memory);
    return races_found() != before;
}

// A word remembers one writer, so among bytes and atomics only false alarms are ruled out.
int main() {
    int failures = 0;
    for (int seed = 0; seed < SCRIPTS; seed++) {
        std::mt19937 random(seed);
        const bool shared = seed % 2, planted = seed % 3 == 0;
        Script script = sound_script(random, shared, planted ? READ_PAIR : WRITE_BYTE);
        if (planted)
            plant_race(random, script, shared);
        if (finds_race(script, shared) != planted) {
            printf("seed %d: %s\n", seed, planted ? "a race was missed" : "a false alarm");
            failures++;
        }
    }
    return failures > 0;
}
