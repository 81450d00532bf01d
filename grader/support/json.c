#include "support/json.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_DOCUMENT = 256 << 20 };

void json_discard(cJSON **tree) {
    cJSON_Delete(*tree);
}

cJSON *json_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_text(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(json_get(object, key));
    return text ? text : "";
}

double json_number(const cJSON *object, const char *key) {
    const cJSON *value = json_get(object, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

bool json_flag(const cJSON *object, const char *key) {
    return cJSON_IsTrue(json_get(object, key));
}

bool json_is(const cJSON *object, const char *key, const char *text) {
    return strcmp(json_text(object, key), text) == 0;
}

int json_length(const cJSON *object, const char *key) {
    return cJSON_GetArraySize(json_get(object, key));
}

void json_set(cJSON *object, const char *key, cJSON *value) {
    if (json_get(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, allocated(value));
    else
        cJSON_AddItemToObject(object, key, allocated(value));
}

void json_set_text(cJSON *object, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED char *bytes = text_vformat(format, arguments);
    va_end(arguments);
    OWNED char *text = text_printable(bytes, strlen(bytes));
    json_set(object, key, cJSON_CreateString(text));
}

void json_set_string(cJSON *object, const char *key, const char *text) {
    if (text)
        json_set(object, key, cJSON_CreateString(text));
}

void json_set_flag(cJSON *object, const char *key, bool value) {
    json_set(object, key, cJSON_CreateBool(value));
}

cJSON *json_set_list(cJSON *object, const char *key) {
    return allocated(cJSON_AddArrayToObject(object, key));
}

cJSON *json_set_object(cJSON *object, const char *key) {
    return allocated(cJSON_AddObjectToObject(object, key));
}

void json_set_number(cJSON *object, const char *key, double value) {
    json_set(object, key, cJSON_CreateNumber(value));
}

cJSON *json_append_object(cJSON *array) {
    cJSON *object = allocated(cJSON_CreateObject());
    cJSON_AddItemToArray(array, object);
    return object;
}

cJSON *json_read(const char *path, Failure *failure) {
    size_t size;
    OWNED char *text = file_read(path, LARGEST_DOCUMENT, &size, failure);
    if (!text)
        return NULL;
    const char *end = text;
    cJSON *tree = cJSON_ParseWithOpts(text, &end, true);
    if (tree)
        return tree;
    int line = 1;
    for (const char *at = text; at < end; at++)
        line += *at == '\n';
    if (strlen(text) < size)
        fail(failure, "%s is not UTF-8 text: save it as UTF-8, not UTF-16", path);
    else
        fail(failure,
             "%s:%d: this is not valid JSON (a comment, or a missing or extra comma or quote?)",
             path, line);
    return NULL;
}

char *json_print(const cJSON *tree) {
    OWNED char *printed = allocated(cJSON_Print(tree));
    return text_format("%s\n", printed);
}

bool json_write(const char *path, const cJSON *tree, Failure *failure) {
    OWNED char *text = json_print(tree);
    return file_write(path, text, strlen(text), failure);
}
