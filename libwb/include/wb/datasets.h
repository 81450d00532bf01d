/* What the Teaching Kit's dataset generators call. Their field names are the kit's. */
#ifndef WB_DATASETS_H
#define WB_DATASETS_H

#pragma push_macro("rows")
#pragma push_macro("cols")
#pragma push_macro("type")
#pragma push_macro("width")
#pragma push_macro("height")
#pragma push_macro("channels")
#pragma push_macro("length")
#undef rows
#undef cols
#undef type
#undef width
#undef height
#undef channels
#undef length

typedef struct {
    int rows, cols;
    double minVal, maxVal;
    wbType_t type;
} wbRaw_GenerateParams_t, wbCSV_GenerateParams_t, wbTSV_GenerateParams_t;

typedef struct {
    int width, height, channels;
    double minVal, maxVal;
} wbPPM_GenerateParams_t;

typedef struct {
    int length;
} wbText_GenerateParams_t;

typedef union {
    wbRaw_GenerateParams_t raw, csv, tsv;
    wbPPM_GenerateParams_t ppm;
    wbText_GenerateParams_t text;
} wbGenerateParams_t;

#pragma pop_macro("rows")
#pragma pop_macro("cols")
#pragma pop_macro("type")
#pragma pop_macro("width")
#pragma pop_macro("height")
#pragma pop_macro("channels")
#pragma pop_macro("length")

/* Writes values drawn with rand(), and creates the file's folder. */
void wbDataset_generate(const char *wbFile, wbExportKind_t wbKind, wbGenerateParams_t wbParameters);

/* Creates the folder and its parents, and returns its argument. */
const char *wbDirectory_create(const char *wbFolder);
/* For free(), as is the result of wbPath_join(part, ...). */
char *wbDirectory_current(void);

#endif
