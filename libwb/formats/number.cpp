#include "libwb/formats/number.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>

namespace {

template <typename Real> const char *parse(const char *begin, const char *end, Real *value) {
    auto [stop, status] = fast_float::from_chars(begin, end, *value);
    if (status == std::errc::invalid_argument)
        return nullptr;
    bool overflowed = std::isinf(*value) && !std::isalpha(static_cast<unsigned char>(stop[-1]));
    return overflowed ? nullptr : stop;
}

template <typename... Value> char *print(char *text, Value... value) {
    return std::to_chars(text, text + WB_NUMBER_SIZE, value...).ptr;
}

} // namespace

const char *wb_parse_float(const char *begin, const char *end, float *value) {
    return parse(begin, end, value);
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
