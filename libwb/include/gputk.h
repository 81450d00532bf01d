/* libwb under the names that the later GPU Teaching Kit gave it. */
#ifndef WB_GPUTK_H
#define WB_GPUTK_H

#if defined(GPUTK_USE_CUDA) && !defined(WB_USE_CUDA)
#define WB_USE_CUDA
#endif

#include "wb.h"

#define gpuTKBool wbBool
#define gpuTKReal_t wbReal_t
#define gpuTKTrue wbTrue
#define gpuTKFalse wbFalse
#define gpuTKType_t wbType_t
#define gpuTKType_unknown wbType_unknown
#define gpuTKType_ascii wbType_ascii
#define gpuTKType_bit8 wbType_bit8
#define gpuTKType_ubit8 wbType_ubit8
#define gpuTKType_integer wbType_integer
#define gpuTKType_float wbType_float
#define gpuTKType_double wbType_double

#define gpuTKArg_t wbArg_t
#define gpuTKArg_read wbArg_read
#define gpuTKArg_delete wbArg_delete
#define gpuTKArg_getInputCount wbArg_getInputCount
#define gpuTKArg_getInputFile wbArg_getInputFile
#define gpuTKArg_getExpectedOutputFile wbArg_getExpectedOutputFile
#define gpuTKArg_getOutputFile wbArg_getOutputFile
#define gpuTKArg_getType wbArg_getType

#define gpuTKImage_t wbImage_t
#define gpuTKImage_new wbImage_new
#define gpuTKImage_delete wbImage_delete
#define gpuTKImage_getWidth wbImage_getWidth
#define gpuTKImage_getHeight wbImage_getHeight
#define gpuTKImage_getChannels wbImage_getChannels
#define gpuTKImage_getPitch wbImage_getPitch
#define gpuTKImage_getData wbImage_getData
#define gpuTKImage_setData wbImage_setData

#define gpuTKImport wbImport
#define gpuTKImport_flag wbImport_flag
#define gpuTKExport wbExport
#define gpuTKExport_text wbExport_text
#define gpuTKExportKind_t wbExportKind_t
#define gpuTKExportKind_unknown wbExportKind_unknown
#define gpuTKExportKind_raw wbExportKind_raw
#define gpuTKExportKind_csv wbExportKind_csv
#define gpuTKExportKind_tsv wbExportKind_tsv
#define gpuTKExportKind_ppm wbExportKind_ppm
#define gpuTKExportKind_text wbExportKind_text
#define gpuTKPPM_import wbPPM_import
#define gpuTKPPM_export wbPPM_export

#define gpuTKSolution wbSolution
#define gpuTKLog wbLog
#define gpuTKString wbString
#define gpuTKTime_start wbTime_start
#define gpuTKTime_stop wbTime_stop
#define gpuTKAssert wbAssert

#define gpuTKDataset_generate wbDataset_generate
#define gpuTKGenerateParams_t wbGenerateParams_t
#define gpuTKRaw_GenerateParams_t wbRaw_GenerateParams_t
#define gpuTKCSV_GenerateParams_t wbCSV_GenerateParams_t
#define gpuTKTSV_GenerateParams_t wbTSV_GenerateParams_t
#define gpuTKPPM_GenerateParams_t wbPPM_GenerateParams_t
#define gpuTKText_GenerateParams_t wbText_GenerateParams_t
#define gpuTKDirectory_create wbDirectory_create
#define gpuTKDirectory_current wbDirectory_current
#define gpuTKPath_join wbPath_join

#endif
