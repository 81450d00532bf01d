// Judges approximate operations: a row of the table against the exact value and a stated error.
#pragma once

#include <vector>

#include "table.cuh"

using Exact = long double;

constexpr Exact UNSTATED = INFINITY;

// The error that is allowed when the exact value is y, and a unit in its last place is ulp.
using ErrorBound = Exact (*)(Exact a, Exact b, Exact y, Exact ulp);

struct Promise {
    Exact (*exact)(Exact a, Exact b);
    ErrorBound bound;
};

#define PROMISE(exact, bound)                                                                      \
    Promise({[](Exact a, Exact b) -> Exact { return exact; },                                      \
             [](Exact a, Exact b, Exact y, Exact ulp) -> Exact { return bound; }})

// NVIDIA counts units from the correctly rounded result, which is itself half a unit off.
#define ULPS(count) ((count + 0.5L) * ulp)
#define RELATIVE(exponent) fmaxl(fabsl(y) * exp2l(exponent), ulp)
#define ABSOLUTE(exponent) exp2l(exponent)

inline Exact decode(Kind kind, uint64_t bits) {
    if (kind == F16)
        return __half2float(same_bits<__half>(bits));
    return kind == F32 ? same_bits<float>(bits) : same_bits<double>(bits);
}

inline bool within_bound(const Promise &promise, const Row &row, Exact a, Exact b, Exact result) {
    const FloatFormat &format = *format_of(row.result);
    Exact smallest = exp2l(1 - format.bias()), overflow = exp2l(format.bias() + 1);
    bool flushes = strstr(row.name, ".ftz");
    auto flushed = [&](Exact x) { return flushes && fabsl(x) < smallest ? copysignl(0, x) : x; };
    auto clamped = [&](Exact x) { return fmaxl(-overflow, fminl(x, overflow)); };
    Exact exact = promise.exact(flushed(a), flushed(b)), y = clamped(exact);
    Exact ulp = exp2l(ilogbl(fmaxl(fabsl(y), smallest)) - format.fraction_bits);
    Exact bound = promise.bound(flushed(a), flushed(b), y, ulp);
    if (bound == UNSTATED)
        return true;
    if (std::isnan(exact) || std::isnan(result))
        return std::isnan(exact) && std::isnan(result);
    if (flushes && result == 0 && fabsl(y) <= smallest + bound)
        return true;
    return fabsl(clamped(result) - y) <= bound;
}

inline bool is_special(Exact x) {
    return x == 0 || !std::isfinite(x);
}

// Prints each case that breaks the promise, then a digest of the results for zeros, infinities and
// NaNs, which are exact.
inline void print_bounded(const Table &table, const Row &row, const Promise &promise) {
    uint64_t specials[CASES] = {};
    Kind kind = row.operands[0];
    int faults = 0;
    for (int i = 0; i < CASES; i++) {
        Exact a = decode(kind, table.operands[kind][0][i]), result = decode(kind, row.results[i]);
        Exact b = row.operands[1] == NONE ? 0 : decode(kind, table.operands[kind][1][i]);
        if (is_special(a) && is_special(b))
            specials[i] = std::isnan(result) ? ~0ull : row.results[i];
        if (!within_bound(promise, row, a, b, result) && faults++ < 3)
            print_case(table, row, i);
    }
    printf("%s: %d outside the bound, special cases %08x\n", row.name, faults,
           digest_of(specials, sizeof specials));
}
