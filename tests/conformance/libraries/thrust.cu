// Thrust's algorithms on 100,000 elements.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "../digest.cuh"

constexpr int COUNT = 100000;

using Numbers = thrust::device_vector<int>;

struct RandomBelow {
    int limit;
    __host__ __device__ int operator()(int i) const {
        return random_bits(i + limit) % limit - limit / 4;
    }
};

struct ByLastDigits {
    __host__ __device__ bool operator()(int a, int b) const {
        return a % 100 < b % 100;
    }
};

struct IsOdd {
    __host__ __device__ bool operator()(int a) const {
        return a & 1;
    }
};

Numbers random_numbers(int limit) {
    Numbers numbers(COUNT);
    thrust::sequence(numbers.begin(), numbers.end());
    thrust::transform(numbers.begin(), numbers.end(), numbers.begin(), RandomBelow{limit});
    return numbers;
}

template <class T>
void print(const char *name, const thrust::device_vector<T> &values, size_t count = COUNT) {
    thrust::host_vector<T> copy = values;
    print_digest(name, copy.data(), count);
}

void sorts() {
    Numbers numbers = random_numbers(2000000000);
    thrust::sort(numbers.begin(), numbers.end());
    print("sort", numbers);
    numbers = random_numbers(1000000);
    thrust::stable_sort(numbers.begin(), numbers.end(), ByLastDigits());
    print("stable_sort with a comparison", numbers);
}

void scans_and_reductions() {
    Numbers numbers = random_numbers(100), out(COUNT);
    printf("reduce %d\n", thrust::reduce(numbers.begin(), numbers.end()));
    printf("max_element %d\n",
           int(thrust::max_element(numbers.begin(), numbers.end()) - numbers.begin()));
    thrust::exclusive_scan(numbers.begin(), numbers.end(), out.begin(), 7);
    print("exclusive_scan", out);
    print("copy_if", out,
          thrust::copy_if(numbers.begin(), numbers.end(), out.begin(), IsOdd()) - out.begin());
    thrust::device_vector<float> reals = numbers;
    printf("reduce of floats %.1f\n", thrust::reduce(reals.begin(), reals.end()));
    thrust::inclusive_scan(reals.begin(), reals.end(), reals.begin());
    print("inclusive_scan of floats", reals);
}

void by_key() {
    Numbers keys = random_numbers(5000), values = random_numbers(77), distinct(COUNT), sums(COUNT);
    thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin());
    print("stable_sort_by_key", values);
    auto ends = thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), distinct.begin(),
                                      sums.begin());
    print("reduce_by_key keys", distinct, ends.first - distinct.begin());
    print("reduce_by_key sums", sums, ends.second - sums.begin());
    thrust::upper_bound(keys.begin(), keys.end(), values.begin(), values.end(), sums.begin());
    print("upper_bound", sums);
    size_t kept = thrust::unique(keys.begin(), keys.end()) - keys.begin();
    print("unique", keys, kept);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    sorts();
    scans_and_reductions();
    by_key();
}
