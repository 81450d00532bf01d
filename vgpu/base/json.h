// Helpers for writing the report.
#ifndef VGPU_BASE_JSON_H
#define VGPU_BASE_JSON_H

#include <math.h>

#include <cJSON.h>

static inline cJSON *vgpu_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

// To three decimal places.
static inline void vgpu_add_rounded(cJSON *object, const char *key, double value) {
    cJSON_AddNumberToObject(object, key, round(1000 * value) / 1000);
}

#endif
