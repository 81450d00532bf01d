/* libwb: arguments, files, timers, the log and the verdict of a course program. For C11, C++11 and
 * CUDA. Programs define macros such as `data` and `in`, so every name here starts with "wb".
 *
 * WB_LEAN       leaves out the C++ standard headers, which take most of the compile time
 * WB_USE_CUDA   makes cudaMalloc clear its memory, as the Teaching Kit's build did
 * WB_USE_OPENCL brings CL/opencl.h
 * WB_DEBUG      turns wbAssert on */
#ifndef WB_H
#define WB_H

#include "wb/hide_macros.h"
#include "wb/standard.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef bool wbBool;
typedef float wbReal_t;
#define wbTrue true
#define wbFalse false

typedef enum {
    wbType_unknown = -1,
    wbType_ascii = 1,
    wbType_bit8,
    wbType_ubit8,
    wbType_integer,
    wbType_float,
    wbType_double,
    wbType_short,
    wbType_ushort,
    wbType_unsigned,
    wbType_long
} wbType_t;

/* Arguments */

typedef struct wbArguments *wbArg_t;

wbArg_t wbArg_read(int wbCount, char **wbWords);
int wbArg_getInputCount(wbArg_t wbArgs);
char *wbArg_getInputFile(wbArg_t wbArgs, int wbIndex);
/* These three are NULL when not given. */
char *wbArg_getExpectedOutputFile(wbArg_t wbArgs);
char *wbArg_getOutputFile(wbArg_t wbArgs);
char *wbArg_getType(wbArg_t wbArgs);
#define wbArg_delete(wbArgs) ((void)(wbArgs))

/* Images: floats from 0 to 1, row by row, with channels interleaved */

typedef struct wbImage *wbImage_t;

/* wbImage_new(width, height[, channels[, pixels]]). The image owns the pixels. */
wbImage_t wbImage_create(int wbWidth, int wbHeight, int wbChannels, float *wbPixels);
void wbImage_delete(wbImage_t wbPicture);
int wbImage_getWidth(wbImage_t wbPicture);
int wbImage_getHeight(wbImage_t wbPicture);
int wbImage_getChannels(wbImage_t wbPicture);
int wbImage_getPitch(wbImage_t wbPicture);
float *wbImage_getData(wbImage_t wbPicture);
void wbImage_setData(wbImage_t wbPicture, float *wbPixels);

/* Files. Imported memory is for free(). A bad file ends the program with status 2. */

/* wbImport(file) */
wbImage_t wbImport_image(const char *wbFile);
/* wbImport(file, &rows[, &columns][, "Real" | "Integer" | "Text"]) */
void *wbImport_values(const char *wbFile, int *wbRows, int *wbColumns, const char *wbTypeName);
int wbImport_flag(const char *wbFile);

/* An import that names no type, and so may be read again as the pointer that receives it. */
typedef struct {
    const char *wbFile;
    int *wbRows, *wbColumns;
    void *wbValues;
    wbType_t wbHeld;
} wbImport_t;

wbImport_t wbImport_guess(const char *wbFile, int *wbRows, int *wbColumns);
void *wbImport_as(wbImport_t *wbGuess, wbType_t wbWanted);

/* Values in the program's memory. */
typedef struct {
    const void *wbValues;
    wbType_t wbElement;
    int wbRank, wbRows, wbColumns, wbDepth;
} wbArray_t;

typedef enum {
    wbExportKind_unknown = -1, /* by the file's extension */
    wbExportKind_raw = 0x1000,
    wbExportKind_csv,
    wbExportKind_tsv,
    wbExportKind_ppm,
    wbExportKind_text
} wbExportKind_t;

/* wbExport(file, image) */
void wbExport_image(const char *wbFile, wbImage_t wbPicture);
/* wbExport(file, values, rows[, columns]), wbExport(file, kind, values, rows, columns, type) */
void wbExport_array(const char *wbFile, wbExportKind_t wbKind, wbArray_t wbContents);
void wbExport_text(const char *wbFile, const void *wbText, int wbLength);
#define wbPPM_import wbImport_image
#define wbPPM_export wbExport_image

/* The answer. True if there is an expected file and the answer matches it. */

/* wbSolution(args, image) */
wbBool wbSolution_image(wbArg_t wbArgs, wbImage_t wbPicture);
/* wbSolution(args, values, rows[, columns[, depth]]) */
wbBool wbSolution_array(wbArg_t wbArgs, wbArray_t wbAnswer);

/* Text put together from values, for wbLog, wbTime_start, wbTime_stop and wbPath_join */

typedef struct {
    char *wbLong; /* on the heap, once wbShort is too small */
    size_t wbLength, wbCapacity;
    const char *wbSeparator; /* between values, or NULL */
    char wbShort[240];
} wbMessage_t;

void wbMessage_begin(wbMessage_t *wbText, const char *wbSeparator);
void wbMessage_addBytes(wbMessage_t *wbText, const char *wbBytes, size_t wbLength);
void wbMessage_addString(wbMessage_t *wbText, const char *wbValue);
void wbMessage_addChar(wbMessage_t *wbText, char wbValue);
void wbMessage_addBool(wbMessage_t *wbText, bool wbValue);
void wbMessage_addSigned(wbMessage_t *wbText, long long wbValue);
void wbMessage_addUnsigned(wbMessage_t *wbText, unsigned long long wbValue);
void wbMessage_addReal(wbMessage_t *wbText, double wbValue);
void wbMessage_addPointer(wbMessage_t *wbText, const volatile void *wbValue);
/* Ends the message, and returns it for free(). */
char *wbMessage_take(wbMessage_t *wbText);

/* The log and the timers. Each call ends its message. */

typedef struct {
    const char *wbFile, *wbFunction;
    int wbLine;
} wbPlace_t;

typedef enum {
    wbLogLevel_OFF,
    wbLogLevel_FATAL,
    wbLogLevel_ERROR,
    wbLogLevel_WARN,
    wbLogLevel_INFO,
    wbLogLevel_DEBUG,
    wbLogLevel_TRACE
} wbLogLevel_t;

typedef enum {
    wbTimerKind_Generic,
    wbTimerKind_IO,
    wbTimerKind_GPU,
    wbTimerKind_Copy,
    wbTimerKind_Driver,
    wbTimerKind_CopyAsync,
    wbTimerKind_Compute,
    wbTimerKind_CPUGPUOverlap
} wbTimerKind_t;

void wbLog_write(wbLogLevel_t wbLevel, wbPlace_t wbWhere, wbMessage_t *wbText);
void wbTimer_start(wbTimerKind_t wbKind, wbPlace_t wbWhere, wbMessage_t *wbText);
void wbTimer_stop(wbTimerKind_t wbKind, wbPlace_t wbWhere, wbMessage_t *wbText);

#define wbLog(wbLevel, ...) wbMessage_send(wbLog_write, wbLogLevel_##wbLevel, __VA_ARGS__)
#define wbTime_start(wbKind, ...)                                                                  \
    wbMessage_send(wbTimer_start, wbTimerKind_##wbKind, "", ##__VA_ARGS__)
#define wbTime_stop(wbKind, ...)                                                                   \
    wbMessage_send(wbTimer_stop, wbTimerKind_##wbKind, "", ##__VA_ARGS__)

#ifdef WB_DEBUG
#define wbAssert(...) wbAssert_first(__VA_ARGS__, 0)
#define wbAssert_first(wbCondition, ...) assert(wbCondition)
#else
#define wbAssert(...) ((void)0)
#endif

/* Sparse matrices. Rows are ordered by falling length; all five results are for free(). */

void CSRToJDS(int wbRows, const int *wbRowStarts, const int *wbColumns, const float *wbValues,
              int **wbRowOrder, int **wbRowLengths, int **wbDiagonalStarts, int **wbJaggedColumns,
              float **wbJaggedValues);

#include "wb/datasets.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#include "wb/overloads.h"
#else
#include "wb/generics.h"
#endif

#include "wb/cuda.h"
#include "wb/restore_macros.h"

#endif
