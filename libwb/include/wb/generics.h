/* The call forms, for C11: a macro picks by the number of arguments, and _Generic by their type. */
#ifndef WB_GENERICS_H
#define WB_GENERICS_H

#define wbForm(wbName, ...)                                                                        \
    wbForm_paste(wbName, wbForm_count(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4,   \
                                      3, 2, 1, 0))(__VA_ARGS__)
#define wbForm_count(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, wbN,   \
                     ...)                                                                          \
    wbN
#define wbForm_paste(wbName, wbN) wbForm_join(wbName, wbN)
#define wbForm_join(wbName, wbN) wbName##wbN

/* clang-format off */
#define wbType_case(wbElement, wbName) wbElement *: wbType_##wbName, const wbElement *: wbType_##wbName
#define wbType_of(wbValues) _Generic((wbValues),                                                   \
    wbType_case(float, float), wbType_case(double, double), wbType_case(bool, ubit8),              \
    wbType_case(char, ascii), wbType_case(signed char, bit8), wbType_case(unsigned char, ubit8),   \
    wbType_case(short, short), wbType_case(unsigned short, ushort),                                \
    wbType_case(int, integer), wbType_case(unsigned, unsigned),                                    \
    wbType_case(long, long), wbType_case(unsigned long, long),                                     \
    wbType_case(long long, long), wbType_case(unsigned long long, long),                           \
    default: wbType_unknown)

#define wbMessage_adder(wbValue) _Generic((wbValue),                                               \
    char *: wbMessage_addString, const char *: wbMessage_addString, bool: wbMessage_addBool,       \
    char: wbMessage_addChar, signed char: wbMessage_addChar, unsigned char: wbMessage_addChar,     \
    short: wbMessage_addSigned, int: wbMessage_addSigned, long: wbMessage_addSigned,               \
    long long: wbMessage_addSigned, unsigned short: wbMessage_addUnsigned,                         \
    unsigned: wbMessage_addUnsigned, unsigned long: wbMessage_addUnsigned,                         \
    unsigned long long: wbMessage_addUnsigned, float: wbMessage_addReal,                           \
    double: wbMessage_addReal, long double: wbMessage_addReal, default: wbMessage_addPointer)

#define wbImport_3(wbFile, wbRows, wbLast) _Generic((wbLast),                                      \
    int *: wbImport_values(wbFile, wbRows, (int *)(wbLast), NULL),                                 \
    default: wbImport_values(wbFile, wbRows, NULL, (const char *)(wbLast)))
/* clang-format on */

#define wbImport(...) wbForm(wbImport_, __VA_ARGS__)
#define wbImport_1 wbImport_image
#define wbImport_2(wbFile, wbRows) wbImport_values(wbFile, wbRows, NULL, NULL)
#define wbImport_4 wbImport_values

#define wbImage_new(...) wbForm(wbImage_new_, __VA_ARGS__)
#define wbImage_new_2(...) wbImage_create(__VA_ARGS__, 3, NULL)
#define wbImage_new_3(...) wbImage_create(__VA_ARGS__, NULL)
#define wbImage_new_4 wbImage_create

#define wbArray_of(wbRank, wbValues, ...)                                                          \
    ((wbArray_t){wbValues, wbType_of(wbValues), wbRank, __VA_ARGS__})

#define wbExport(...) wbForm(wbExport_, __VA_ARGS__)
#define wbExport_2 wbExport_image
#define wbExport_3(wbFile, ...)                                                                    \
    wbExport_array(wbFile, wbExportKind_unknown, wbArray_of(1, __VA_ARGS__, 1, 1))
#define wbExport_4(wbFile, ...)                                                                    \
    wbExport_array(wbFile, wbExportKind_unknown, wbArray_of(2, __VA_ARGS__, 1))
#define wbExport_6(wbFile, wbKind, wbValues, wbRows, wbColumns, wbElement)                         \
    wbExport_array(wbFile, wbKind, (wbArray_t){wbValues, wbElement, 2, wbRows, wbColumns, 1})

#define wbSolution(...) wbForm(wbSolution_, __VA_ARGS__)
#define wbSolution_2 wbSolution_image
#define wbSolution_3(wbArgs, ...) wbSolution_array(wbArgs, wbArray_of(1, __VA_ARGS__, 1, 1))
#define wbSolution_4(wbArgs, ...) wbSolution_array(wbArgs, wbArray_of(2, __VA_ARGS__, 1))
#define wbSolution_5(wbArgs, ...) wbSolution_array(wbArgs, wbArray_of(3, __VA_ARGS__))

#define wbEach_1(wbValue) wbMessage_adder(wbValue)(&wbText, wbValue)
#define wbEach_2(wbValue, ...) wbEach_1(wbValue), wbEach_1(__VA_ARGS__)
#define wbEach_3(wbValue, ...) wbEach_1(wbValue), wbEach_2(__VA_ARGS__)
#define wbEach_4(wbValue, ...) wbEach_1(wbValue), wbEach_3(__VA_ARGS__)
#define wbEach_5(wbValue, ...) wbEach_1(wbValue), wbEach_4(__VA_ARGS__)
#define wbEach_6(wbValue, ...) wbEach_1(wbValue), wbEach_5(__VA_ARGS__)
#define wbEach_7(wbValue, ...) wbEach_1(wbValue), wbEach_6(__VA_ARGS__)
#define wbEach_8(wbValue, ...) wbEach_1(wbValue), wbEach_7(__VA_ARGS__)
#define wbEach_9(wbValue, ...) wbEach_1(wbValue), wbEach_8(__VA_ARGS__)
#define wbEach_10(wbValue, ...) wbEach_1(wbValue), wbEach_9(__VA_ARGS__)
#define wbEach_11(wbValue, ...) wbEach_1(wbValue), wbEach_10(__VA_ARGS__)
#define wbEach_12(wbValue, ...) wbEach_1(wbValue), wbEach_11(__VA_ARGS__)
#define wbEach_13(wbValue, ...) wbEach_1(wbValue), wbEach_12(__VA_ARGS__)
#define wbEach_14(wbValue, ...) wbEach_1(wbValue), wbEach_13(__VA_ARGS__)
#define wbEach_15(wbValue, ...) wbEach_1(wbValue), wbEach_14(__VA_ARGS__)
#define wbEach_16(wbValue, ...) wbEach_1(wbValue), wbEach_15(__VA_ARGS__)

#define wbMessage_send(wbReceiver, wbWhich, ...)                                                   \
    do {                                                                                           \
        wbMessage_t wbText;                                                                        \
        wbMessage_begin(&wbText, NULL);                                                            \
        wbForm(wbEach_, __VA_ARGS__);                                                              \
        wbReceiver(wbWhich, (wbPlace_t){__FILE__, __func__, __LINE__}, &wbText);                   \
    } while (0)

#define wbPath_join(...)                                                                           \
    __extension__({                                                                                \
        wbMessage_t wbText;                                                                        \
        wbMessage_begin(&wbText, "/");                                                             \
        wbForm(wbEach_, __VA_ARGS__);                                                              \
        wbMessage_take(&wbText);                                                                   \
    })

#endif
