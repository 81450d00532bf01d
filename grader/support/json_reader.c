#include "support/json_reader.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { LONGEST_TEXT = 2000 };

void json_reject(JsonReader *reader, const char *key, const char *wanted) {
    if (!reader->failed)
        fail(reader->failure, "\"%s\" is missing, or is not %s", key, wanted);
    reader->failed = true;
}

const char *json_read_text(JsonReader *reader, const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(json_get(object, key));
    if (text)
        return arena_text(reader->arena, "%.*s", LONGEST_TEXT, text);
    json_reject(reader, key, "text");
    return "";
}

const char *json_read_optional_text(JsonReader *reader, const cJSON *object, const char *key) {
    return json_get(object, key) ? json_read_text(reader, object, key) : NULL;
}

double json_read_amount(JsonReader *reader, const cJSON *object, const char *key) {
    double value = cJSON_GetNumberValue(json_get(object, key)); // NaN for any other type
    if (isfinite(value) && value >= 0)
        return value;
    json_reject(reader, key, "a number of 0 or more");
    return 0;
}

int json_read_integer(JsonReader *reader, const cJSON *object, const char *key) {
    double value = cJSON_GetNumberValue(json_get(object, key));
    if (value >= INT_MIN && value <= INT_MAX && value == floor(value))
        return (int)value;
    json_reject(reader, key, "a whole number");
    return 0;
}

bool json_read_flag(JsonReader *reader, const cJSON *object, const char *key) {
    if (!cJSON_IsBool(json_get(object, key)))
        json_reject(reader, key, "true or false");
    return cJSON_IsTrue(json_get(object, key));
}

int json_read_choice(JsonReader *reader, const cJSON *object, const char *key,
                     const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (strcmp(json_text(object, key), names[i]) == 0)
            return i;
    json_reject(reader, key, "a word that wb knows");
    return 0;
}

const cJSON *json_read_list(JsonReader *reader, const cJSON *object, const char *key) {
    if (cJSON_IsArray(json_get(object, key)))
        return json_get(object, key);
    json_reject(reader, key, "a list");
    return NULL;
}
