// A case is its kernels and then its CASE, which the program's argument selects. A comment marks
// each line that must be reported, with the severity, the kind and any words that the message or
// cause must have. The program also has each case without its mistake, as corrected_NAME.
// This header reads the file a second time for that, so it must be the file's last #include.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define FORGOTTEN(statement) MISTAKE(, statement)

struct Case {
    const char *name;
    void (*run)();
    const Case *next = first;
    static inline const Case *first;

    Case(const char *name, void (*run)()) : name(name), run(run) {
        first = this;
    }
};

#define CASE(name)                                                                                 \
    void run_##name();                                                                             \
    const Case case_##name(NAME_PREFIX #name, run_##name);                                         \
    void run_##name()

// One that has a test of its own.
#define UNMARKED_CASE CASE

// Device memory that is freed when the case ends. It holds 0, 1, 2 and so on, unless it is FRESH.
enum Contents { COUNTING, FRESH };

template <class T> class Array {
  public:
    explicit Array(size_t count, Contents contents = COUNTING) {
        cudaMalloc(&data, count * sizeof(T));
        T *values = new T[count];
        for (size_t i = 0; i < count; i++)
            values[i] = T(i);
        if (contents == COUNTING)
            cudaMemcpy(data, values, count * sizeof(T), cudaMemcpyHostToDevice);
        delete[] values;
    }
    Array(const Array &) = delete;
    ~Array() {
        cudaFree(data);
    }
    operator T *() const {
        return data;
    }

  private:
    T *data = nullptr;
};

__device__ inline int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

int main(int argc, char **argv) {
    for (const Case *c = Case::first; c && argc == 2; c = c->next) {
        if (strcmp(c->name, argv[1]) == 0) {
            c->run();
            return cudaDeviceSynchronize() != cudaSuccess;
        }
    }
    fprintf(stderr, "usage: %s CASE\n", argv[0]);
    return 2;
}

#define MISTAKE(wrong, right) right
#define NAME_PREFIX "corrected_"
namespace corrected {
#include __BASE_FILE__
}
#undef MISTAKE
#undef NAME_PREFIX

#define MISTAKE(wrong, right) wrong
#define NAME_PREFIX ""
