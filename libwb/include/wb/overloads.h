/* The call forms, for C++. */
#ifndef WB_OVERLOADS_H
#define WB_OVERLOADS_H

#define wbType_declare(wbElement, wbName)                                                          \
    inline wbType_t wbType_of(const volatile wbElement *) {                                        \
        return wbType_##wbName;                                                                    \
    }
wbType_declare(void, unknown);
wbType_declare(float, float);
wbType_declare(double, double);
wbType_declare(bool, ubit8);
wbType_declare(char, ascii);
wbType_declare(signed char, bit8);
wbType_declare(unsigned char, ubit8);
wbType_declare(short, short);
wbType_declare(unsigned short, ushort);
wbType_declare(int, integer);
wbType_declare(unsigned, unsigned);
wbType_declare(long, long);
wbType_declare(unsigned long, long);
wbType_declare(long long, long);
wbType_declare(unsigned long long, long);
#undef wbType_declare

template <class wbT>
wbArray_t wbArray_of(wbT *wbValues, int wbRank, int wbRows, int wbColumns = 1, int wbDepth = 1) {
    return wbArray_t{
        (const void *)wbValues, wbType_of(wbValues), wbRank, wbRows, wbColumns, wbDepth};
}

inline wbImage_t wbImage_new(int wbWidth, int wbHeight, int wbChannels = 3,
                             float *wbPixels = NULL) {
    return wbImage_create(wbWidth, wbHeight, wbChannels, wbPixels);
}

/* Becomes whichever pointer it is cast or assigned to, holding values of that type. */
struct wbImported {
    mutable wbImport_t wbGuess;
    template <class wbT> operator wbT *() const {
        return static_cast<wbT *>(wbImport_as(&wbGuess, wbType_of(static_cast<wbT *>(NULL))));
    }
    /* For where no type is asked for, as in a comparison with NULL. */
    operator void *() const {
        return wbGuess.wbValues;
    }
};

inline wbImage_t wbImport(const char *wbFile) {
    return wbImport_image(wbFile);
}
#ifdef WB_VOID_IMPORT
inline void *wbImport(const char *wbFile, int *wbRows, int *wbColumns = NULL) {
    return wbImport_values(wbFile, wbRows, wbColumns, "Real");
}
#else
inline wbImported wbImport(const char *wbFile, int *wbRows, int *wbColumns = NULL) {
    return wbImported{wbImport_guess(wbFile, wbRows, wbColumns)};
}
#endif
inline void *wbImport(const char *wbFile, int *wbRows, const char *wbTypeName) {
    return wbImport_values(wbFile, wbRows, NULL, wbTypeName);
}
inline void *wbImport(const char *wbFile, int *wbRows, int *wbColumns, const char *wbTypeName) {
    return wbImport_values(wbFile, wbRows, wbColumns, wbTypeName);
}

inline void wbExport(const char *wbFile, wbImage_t wbPicture) {
    wbExport_image(wbFile, wbPicture);
}
template <class wbT> void wbExport(const char *wbFile, wbT *wbValues, int wbRows) {
    wbExport_array(wbFile, wbExportKind_unknown, wbArray_of(wbValues, 1, wbRows));
}
template <class wbT> void wbExport(const char *wbFile, wbT *wbValues, int wbRows, int wbColumns) {
    wbExport_array(wbFile, wbExportKind_unknown, wbArray_of(wbValues, 2, wbRows, wbColumns));
}
inline void wbExport(const char *wbFile, wbExportKind_t wbKind, const void *wbValues, int wbRows,
                     int wbColumns, wbType_t wbElement) {
    wbExport_array(wbFile, wbKind, wbArray_t{wbValues, wbElement, 2, wbRows, wbColumns, 1});
}

inline wbBool wbSolution(wbArg_t wbArgs, wbImage_t wbPicture) {
    return wbSolution_image(wbArgs, wbPicture);
}
template <class wbT, class... wbSize>
wbBool wbSolution(wbArg_t wbArgs, wbT *wbValues, int wbRows, wbSize... wbMore) {
    return wbSolution_array(wbArgs, wbArray_of(wbValues, 1 + sizeof...(wbMore), wbRows, wbMore...));
}
template <class... wbSize>
wbBool wbSolution(wbArg_t wbArgs, const wbImported &wbValues, int wbRows, wbSize... wbMore) {
    return wbSolution(wbArgs, wbValues.wbGuess.wbValues, wbRows, wbMore...);
}

#define wbMessage_declare(wbElement, wbName)                                                       \
    inline void wbMessage_add(wbMessage_t *wbText, wbElement wbValue) {                            \
        wbMessage_add##wbName(wbText, wbValue);                                                    \
    }
wbMessage_declare(const char *, String);
wbMessage_declare(char *, String);
wbMessage_declare(bool, Bool);
wbMessage_declare(char, Char);
wbMessage_declare(signed char, Char);
wbMessage_declare(unsigned char, Char);
wbMessage_declare(int, Signed);
wbMessage_declare(long, Signed);
wbMessage_declare(long long, Signed);
wbMessage_declare(unsigned, Unsigned);
wbMessage_declare(unsigned long, Unsigned);
wbMessage_declare(unsigned long long, Unsigned);
wbMessage_declare(float, Real);
wbMessage_declare(double, Real);
wbMessage_declare(long double, Real);
wbMessage_declare(const volatile void *, Pointer);
#undef wbMessage_declare

#ifdef WB_LEAN
template <class wbT>
auto wbMessage_add(wbMessage_t *wbText, const wbT &wbValue) -> decltype((void)wbValue.c_str()) {
    wbMessage_addBytes(wbText, wbValue.c_str(), wbValue.end() - wbValue.begin());
}
#else
template <class wbT> void wbMessage_add(wbMessage_t *wbText, const wbT &wbValue) {
    std::ostringstream wbStream;
    wbStream << wbValue;
    const std::string wbPrinted = wbStream.str();
    wbMessage_addBytes(wbText, wbPrinted.c_str(), wbPrinted.end() - wbPrinted.begin());
}

template <class wbT>
void wbMessage_addList(wbMessage_t *wbText, const std::vector<wbT> &wbValues, const char *wbQuote) {
    std::ostringstream wbStream;
    for (size_t wbIndex = 0; wbIndex < wbValues.size(); wbIndex++)
        wbStream << (wbIndex ? ", " : "") << wbQuote << wbValues[wbIndex] << wbQuote;
    wbMessage_add(wbText, "{" + wbStream.str() + "}");
}
inline void wbMessage_add(wbMessage_t *wbText, const std::vector<int> &wbValues) {
    wbMessage_addList(wbText, wbValues, "");
}
inline void wbMessage_add(wbMessage_t *wbText, const std::vector<double> &wbValues) {
    wbMessage_addList(wbText, wbValues, "");
}
inline void wbMessage_add(wbMessage_t *wbText, const std::vector<std::string> &wbValues) {
    wbMessage_addList(wbText, wbValues, "\"");
}
#endif

template <class... wbT>
wbMessage_t *wbMessage_fill(wbMessage_t *wbText, const char *wbSeparator, const wbT &...wbValues) {
    wbMessage_begin(wbText, wbSeparator);
    const int wbInOrder[] = {0, (wbMessage_add(wbText, wbValues), 0)...};
    (void)wbInOrder;
    return wbText;
}

template <class wbCategory, class... wbT>
void wbMessage_call(void (*wbReceiver)(wbCategory, wbPlace_t, wbMessage_t *), wbCategory wbWhich,
                    wbPlace_t wbWhere, const wbT &...wbValues) {
    wbMessage_t wbText;
    wbReceiver(wbWhich, wbWhere, wbMessage_fill(&wbText, NULL, wbValues...));
}

#define wbMessage_send(wbReceiver, wbWhich, ...)                                                   \
    wbMessage_call(wbReceiver, wbWhich, wbPlace_t{__FILE__, __func__, __LINE__}, __VA_ARGS__)

template <class... wbT> char *wbPath_join(const wbT &...wbParts) {
    wbMessage_t wbText;
    return wbMessage_take(wbMessage_fill(&wbText, "/", wbParts...));
}

#ifndef WB_LEAN
/* The text that wbLog would make of the values. */
template <class... wbT> std::string wbString(const wbT &...wbValues) {
    wbMessage_t wbText;
    char *wbJoined = wbMessage_take(wbMessage_fill(&wbText, NULL, wbValues...));
    const std::string wbCopy(wbJoined);
    free(wbJoined);
    return wbCopy;
}
#endif

#endif
