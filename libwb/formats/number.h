// Text to number and back, the same in every locale.
#ifndef WB_LIBWB_FORMATS_NUMBER_H
#define WB_LIBWB_FORMATS_NUMBER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each returns the end of the number at `begin`, or NULL if none is there or it is too large.
const char *wb_parse_float(const char *begin, const char *end, float *value);
const char *wb_parse_double(const char *begin, const char *end, double *value);
const char *wb_parse_integer(const char *begin, const char *end, int64_t *value);

enum { WB_NUMBER_SIZE = 32 };

// Each writes the shortest text that reads back as `value`, and returns its end.
char *wb_print_float(char text[WB_NUMBER_SIZE], float value);
char *wb_print_double(char text[WB_NUMBER_SIZE], double value);
char *wb_print_integer(char text[WB_NUMBER_SIZE], int64_t value);

// As printf's %.*g.
char *wb_print_rounded(char text[WB_NUMBER_SIZE], double value, int digits);

#ifdef __cplusplus
}
#endif

#endif
