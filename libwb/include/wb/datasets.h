/* What the Teaching Kit's dataset generators call. Their field names are the kit's. */
#ifndef WB_DATASETS_H
#define WB_DATASETS_H

typedef struct {
    int rows, cols;
    double minVal, maxVal;
    wbType_t type;
} wbRaw_GenerateParams_t;

/* The same fields in another order, which generators that fill them by position count on. */
typedef struct {
    int rows, cols;
    wbType_t type;
    double minVal, maxVal;
} wbCSV_GenerateParams_t, wbTSV_GenerateParams_t;

typedef struct {
    int width, height, channels;
    double minVal, maxVal;
} wbPPM_GenerateParams_t;

typedef struct {
    int length;
} wbText_GenerateParams_t;

typedef union {
    wbCSV_GenerateParams_t csv;
    wbRaw_GenerateParams_t raw;
    wbTSV_GenerateParams_t tsv;
    wbPPM_GenerateParams_t ppm;
    wbText_GenerateParams_t text;
} wbGenerateParams_t;

/* Writes values drawn with rand(), and creates the file's folder. */
void wbDataset_generate(const char *wbFile, wbExportKind_t wbKind, wbGenerateParams_t wbParameters);

/* Creates the folder and its parents, and returns its argument. */
const char *wbDirectory_create(const char *wbFolder);
/* For free(), as is the result of wbPath_join(part, ...). */
char *wbDirectory_current(void);

#endif
