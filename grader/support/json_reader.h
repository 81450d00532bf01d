// Reads JSON that comes from outside into structs. A key that is missing or has another type is a
// failure, never a zero. After one, the functions give harmless values, so that a caller can read
// every field and look at `failed` once.
#pragma once

#include "support/arena.h"
#include "support/json.h"

typedef struct {
    Arena *arena;     // gets the texts
    Failure *failure; // names the first key at fault
    bool failed;
} JsonReader;

// Printable, and cut after 2,000 bytes.
const char *json_read_text(JsonReader *reader, const cJSON *object, const char *key);
// The same, but NULL if the key is absent.
const char *json_read_optional_text(JsonReader *reader, const cJSON *object, const char *key);
// A finite number that is not negative.
double json_read_amount(JsonReader *reader, const cJSON *object, const char *key);
int json_read_integer(JsonReader *reader, const cJSON *object, const char *key);
bool json_read_flag(JsonReader *reader, const cJSON *object, const char *key);
// The index in `names` of the key's text.
int json_read_choice(JsonReader *reader, const cJSON *object, const char *key,
                     const char *const *names, int count);
// For cJSON_ArrayForEach.
const cJSON *json_read_list(JsonReader *reader, const cJSON *object, const char *key);

// Notes that the key's value is not what is `wanted`, such as "a list".
void json_reject(JsonReader *reader, const char *key, const char *wanted);
