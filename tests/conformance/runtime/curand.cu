// cuRAND's host API: every generator and distribution, with seeds, offsets and dimensions.
// may find: api
#include "show.cuh"
#include <curand.h>
#include <vector>

#define RESULT(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

// More than any generator has threads, so that each is seen to go on.
enum { COUNT = 90000 };

static char *buffer;

template <class T> std::vector<T> fetch(size_t count) {
    std::vector<T> values(count);
    cudaMemcpy(values.data(), buffer, count * sizeof(T), cudaMemcpyDefault);
    cudaMemset(buffer, 0, COUNT * sizeof(double));
    return values;
}

template <class T> void exactly(const char *name, size_t count, curandStatus_t status) {
    printf("  %s: %d %08x\n", name, status, digest_of(fetch<T>(count).data(), count * sizeof(T)));
}

// A card's logarithms and sines are approximate, so only the leading digits can agree.
template <class T> void roughly(const char *name, size_t count, curandStatus_t status) {
    const std::vector<T> values = fetch<T>(count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] * (i % 7 - 3.0);
    printf("  %s: %d %.3f %.3f %.1f\n", name, status, values[0], values[count - 1], sum);
}

static void each_distribution(curandGenerator_t generator) {
    const auto words = (unsigned *)buffer;
    const auto singles = (float *)buffer;
    const auto doubles = (double *)buffer;
    exactly<unsigned>("words", 30, curandGenerate(generator, words, 30));
    exactly<uint64_t>("long words", 30,
                      curandGenerateLongLong(generator, (unsigned long long *)buffer, 30));
    exactly<float>("uniform", COUNT, curandGenerateUniform(generator, singles, COUNT));
    exactly<double>("uniform doubles", 300, curandGenerateUniformDouble(generator, doubles, 300));
    roughly<float>("normal", 600, curandGenerateNormal(generator, singles, 600, 1, 2));
    roughly<double>("normal doubles", 600,
                    curandGenerateNormalDouble(generator, doubles, 600, -1, 3));
    roughly<float>("log-normal", 60, curandGenerateLogNormal(generator, singles, 60, 0, 0.5));
    roughly<double>("log-normal doubles", 60,
                    curandGenerateLogNormalDouble(generator, doubles, 60, 1, 0.25));
    exactly<unsigned>("Poisson 4", 300, curandGeneratePoisson(generator, words, 300, 4));
    exactly<unsigned>("Poisson 500", 30, curandGeneratePoisson(generator, words, 30, 500));
    exactly<float>("an odd count", 3, curandGenerateUniform(generator, singles, 3));
    exactly<float>("and another", 9, curandGenerateUniform(generator, singles, 9));
}

static void each_setting(curandRngType_t type) {
    curandGenerator_t generator;
    printf("generator %d: %d\n", type, curandCreateGenerator(&generator, type));
    const bool can_restart = type != CURAND_RNG_PSEUDO_MTGP32;
    if (can_restart)
        exactly<float>("as created", 100, curandGenerateUniform(generator, (float *)buffer, 100));
    RESULT(curandSetPseudoRandomGeneratorSeed(generator, 0x123456789abc));
    RESULT(curandSetQuasiRandomGeneratorDimensions(generator, 3));
    RESULT(curandSetGeneratorOffset(generator, 100001));
    each_distribution(generator);
    if (can_restart) {
        RESULT(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_LEGACY));
        RESULT(curandGenerateSeeds(generator));
        exactly<float>("afterwards", 9000, curandGenerateUniform(generator, (float *)buffer, 9000));
    }
    RESULT(curandGenerateNormal(generator, (float *)buffer, 5, 0, 1));
    RESULT(curandDestroyGenerator(generator));
}

int main(int argc, char **) {
    buffer = on_device<char>(COUNT * sizeof(double));
    // On a CPU, MRG32k3a and MT19937 take seconds to seed, so they come up only when asked for.
    const bool with_slow = argc > 1;
    for (int type : {100, 121, 141, 142, 161, 201, 202, 203, 204})
        if (with_slow || (type != 121 && type != 142))
            each_setting(curandRngType_t(type));
    curandGenerator_t generator;
    float on_host[64];
    RESULT(curandCreateGenerator(&generator, curandRngType_t(7)));
    RESULT(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    RESULT(curandSetPseudoRandomGeneratorSeed(generator, 5));
    RESULT(curandGenerateUniform(generator, on_host, 64));
    print_digest("on the host", on_host, 64);
    RESULT(curandDestroyGenerator(generator));
    RESULT(curandCreateGenerator(&generator, CURAND_RNG_QUASI_DEFAULT));
    RESULT(curandSetStream(generator, cudaStreamPerThread));
    RESULT(curandSetQuasiRandomGeneratorDimensions(generator, 0));
    RESULT(curandSetQuasiRandomGeneratorDimensions(generator, 20001));
    RESULT(curandGenerateUniform(generator, (float *)buffer, 0));
    RESULT(curandGeneratePoisson(generator, (unsigned *)buffer, 4, -1));
    RESULT(curandDestroyGenerator(generator));
    RESULT(curandGenerateUniform(nullptr, (float *)buffer, 4));
    RESULT(curandDestroyGenerator(nullptr));
    curandDirectionVectors32_t *vectors;
    unsigned long long *constants;
    RESULT(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
    RESULT(curandGetScrambleConstants64(&constants));
    print_digest("direction vectors", vectors[5], 32);
    print_digest("scramble constants", constants, 8);
}
