#include "support/random.h"

#include "support/dataset.h"

static uint64_t state;

void seed_random(uint64_t seed) {
    state = seed;
}

// SplitMix64: the same on every machine, which rand() is not.
static uint64_t random_bits(void) {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

int random_integer(int low, int high) {
    uint64_t choices = (uint64_t)(high - low) + 1;
    return low + (int)(((random_bits() >> 32) * choices) >> 32);
}

static float *random_fractions(size_t count, int low, int high, int denominator) {
    float *values = new_floats(count);
    for (size_t i = 0; i < count; i++) {
        int numerator = 0;
        while (numerator == 0)
            numerator = random_integer(low * denominator, high * denominator);
        values[i] = (float)numerator / denominator;
    }
    return values;
}

float *random_thousandths(size_t count, int low, int high) {
    return random_fractions(count, low, high, 1000);
}

float *random_quarters(size_t count, int low, int high) {
    return random_fractions(count, low, high, 4);
}

int32_t *counting_numbers(int count) {
    int32_t *values = new_integers(count);
    for (int i = 0; i < count; i++)
        values[i] = i;
    return values;
}

void choose_to_front(int32_t *values, int count, int chosen) {
    for (int i = 0; i < chosen; i++) {
        int other = random_integer(i, count - 1);
        int32_t value = values[other];
        values[other] = values[i];
        values[i] = value;
    }
}
