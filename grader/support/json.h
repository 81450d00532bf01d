// Short forms for reading and writing cJSON trees. A missing key reads as "", 0, false or NULL.
#pragma once

#include "support/failure.h"

#include <cJSON.h>

#define OWNED_JSON __attribute__((cleanup(json_discard))) cJSON
void json_discard(cJSON **tree);

cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key);
bool json_flag(const cJSON *object, const char *key);
bool json_is(const cJSON *object, const char *key, const char *text);
int json_length(const cJSON *object, const char *key);

// Each adds the key or replaces its value. Text is made printable (see text_printable).
void json_set(cJSON *object, const char *key, cJSON *value);
void json_set_text(cJSON *object, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// The very text. NULL adds nothing.
void json_set_string(cJSON *object, const char *key, const char *text);
void json_set_flag(cJSON *object, const char *key, bool value);
// Each gives the new, empty value.
cJSON *json_set_list(cJSON *object, const char *key);
cJSON *json_set_object(cJSON *object, const char *key);
void json_set_number(cJSON *object, const char *key, double value);
cJSON *json_append_object(cJSON *array);

// A syntax error names the file and line.
cJSON *json_read(const char *path, Failure *failure);
// Indented, with a line feed at the end. The caller frees it.
char *json_print(const cJSON *tree);
bool json_write(const char *path, const cJSON *tree, Failure *failure);
