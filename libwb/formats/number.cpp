#include "libwb/formats/number.h"

#include <cctype>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fast_float/fast_float.h>

namespace {

template <typename Real>
[[gnu::noinline]] const char *parse(const char *begin, const char *end, Real *value) {
    auto [stop, status] = fast_float::from_chars(begin, end, *value);
    if (status == std::errc::invalid_argument)
        return nullptr;
    bool overflowed = std::isinf(*value) && !std::isalpha(static_cast<unsigned char>(stop[-1]));
    return overflowed ? nullptr : stop;
}

// Rounding twice can go wrong only from exactly half way between two floats.
bool narrows_safely(double size) {
    constexpr uint64_t half_step = uint64_t{1} << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
    uint64_t bits;
    std::memcpy(&bits, &size, sizeof bits);
    return bits == 0 || (size >= FLT_MIN && size <= FLT_MAX && bits % (2 * half_step) != half_step);
}

template <typename... Value> char *print(char *text, Value... value) {
    return std::to_chars(text, text + WB_NUMBER_SIZE, value...).ptr;
}

} // namespace

// Course data costs more in mispredicted branches than in arithmetic. So the sign is applied with
// no branch, and the number is read as a double, whose quick path covers 15 digits to a float's 7.
[[gnu::flatten]] const char *wb_parse_float(const char *begin, const char *end, float *value) {
    static constexpr float signs[] = {1, -1};
    bool negative = begin < end && *begin == '-';
    double size = 0;
    auto [stop, status] = fast_float::from_chars(begin + negative, end, size);
    if (status != std::errc() || !narrows_safely(size))
        return parse(begin, end, value);
    *value = static_cast<float>(size) * signs[negative];
    return stop;
}

const char *wb_parse_double(const char *begin, const char *end, double *value) {
    return parse(begin, end, value);
}

const char *wb_parse_integer(const char *begin, const char *end, int64_t *value) {
    auto [stop, status] = std::from_chars(begin, end, *value);
    return status == std::errc() ? stop : nullptr;
}

char *wb_print_float(char *text, float value) {
    return print(text, value);
}

char *wb_print_double(char *text, double value) {
    return print(text, value);
}

char *wb_print_integer(char *text, int64_t value) {
    return print(text, value);
}

char *wb_print_rounded(char *text, double value, int digits) {
    return print(text, value, std::chars_format::general, digits);
}
