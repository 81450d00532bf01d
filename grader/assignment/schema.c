#include "assignment/schema.h"

#include "assignment/expression.h"
#include "assignment/sizes.h"
#include "offload/toolchains.h"
#include "protocol/gpus.h"
#include "record/measures.h"
#include "support/spelling.h"

#include <string.h>

// Each says, without the key, what is wrong with a value. `root` is the whole file.
typedef bool Test(const cJSON *value, const cJSON *root, Failure *failure);

typedef struct Key {
    const char *name;
    Test *test;                // or else the value is an object with these
    const struct Key *members; // ends with {0}
    bool list;                 // the value is a list of such
    bool required;
} Key;

// Any "case.NAME" may exist, since each dataset brings its own.
static bool size_exists(const char *name, const void *root, double *value) {
    size_t inputs = (size_t)json_length(root, "inputs");
    Sizes sizes = {.input_count = inputs < MAX_INPUTS ? inputs : MAX_INPUTS,
                   .has_answer = json_get(root, "expected") != NULL};
    *value = 0;
    return text_starts_with(name, "case.") || sizes_look_up(&sizes, name, value);
}

// A mistyped one is refused when its own key's turn comes.
static Toolchain toolchain_of(const cJSON *root) {
    const Toolchain toolchain = toolchain_named(json_text(root, "toolchain"));
    return toolchain == TOOLCHAIN_COUNT ? TOOLCHAIN_CUDA : toolchain;
}

static bool name_exists(const char *name, const void *root, double *value) {
    return size_exists(name, root, value) || (toolchain_measures(toolchain_of(root), name) &&
                                              checks_measure(&(Checks){0}, NULL, name, value));
}

static bool is_expression_over(NameLookup *names, const cJSON *value, const cJSON *root,
                               Failure *failure) {
    if (cJSON_IsString(value))
        return expression_evaluate(value->valuestring, names, root, &(double){0}, failure);
    return cJSON_IsNumber(value) || fail(failure, "it must be a number or an expression");
}

static bool is_expression(const cJSON *value, const cJSON *root, Failure *failure) {
    return is_expression_over(name_exists, value, root, failure);
}

static bool is_size_expression(const cJSON *value, const cJSON *root, Failure *failure) {
    return is_expression_over(size_exists, value, root, failure);
}

static bool is_text(const cJSON *value, const cJSON *root, Failure *failure) {
    (void)root;
    return (cJSON_IsString(value) && *value->valuestring) ||
           fail(failure, "it must be text in double quotes");
}

static bool is_file_name(const cJSON *value, const cJSON *root, Failure *failure) {
    return is_text(value, root, failure) &&
           (!strpbrk(value->valuestring, "/\\,") ||
            fail(failure, "'%s' must be a plain name, without a folder or a comma",
                 value->valuestring));
}

static bool is_file_names(const cJSON *value, const cJSON *root, Failure *failure) {
    if (!cJSON_IsArray(value) || !value->child)
        return is_file_name(value, root, failure);
    const cJSON *name;
    cJSON_ArrayForEach (name, value)
        if (!is_file_name(name, root, failure))
            return false;
    return true;
}

static bool is_flag(const cJSON *value, const cJSON *root, Failure *failure) {
    (void)root;
    return cJSON_IsBool(value) || fail(failure, "it must be true or false, without quotes");
}

static bool is_amount(const cJSON *value, const cJSON *root, Failure *failure) {
    (void)root;
    return (cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble <= 1e9) ||
           fail(failure, "it must be a number from 0 to 1e9, without quotes");
}

static bool is_limit(const cJSON *value, const cJSON *root, Failure *failure) {
    return is_amount(value, root, failure) &&
           (value->valuedouble > 0 || fail(failure, "it must be more than 0"));
}

static bool is_finding_points(const cJSON *value, const cJSON *root, Failure *failure) {
    const ToolchainFacts *toolchain = &TOOLCHAINS[toolchain_of(root)];
    return is_amount(value, root, failure) &&
           (value->valuedouble == 0 || toolchain->findings_mark ||
            fail(failure, "%s programs draw no findings, so give these points to \"answers\"",
                 toolchain->title));
}

static bool is_gpu_count(const cJSON *value, const cJSON *root, Failure *failure) {
    (void)root;
    const double count = cJSON_GetNumberValue(value);
    return (count >= 1 && count <= VGPU_MOST_GPUS && count == value->valueint) ||
           fail(failure, "it must be a whole number from 1 to %d", VGPU_MOST_GPUS);
}

static bool is_toolchain(const cJSON *value, const cJSON *root, Failure *failure) {
    return is_text(value, root, failure) &&
           (toolchain_named(value->valuestring) != TOOLCHAIN_COUNT ||
            fail(failure, "it must be cuda, opencl or openacc"));
}

static bool is_format(const cJSON *value, const cJSON *root, Failure *failure) {
    (void)root;
    return cJSON_GetNumberValue(value) == 1 ||
           fail(failure, "it must be the number 1, the only format that wb " WB_VERSION " knows");
}

static bool is_type(const cJSON *value, const cJSON *root, Failure *failure) {
    wb_error error;
    return is_text(value, root, failure) &&
           (wb_answer_type_parse(value->valuestring, &(wb_answer_type){0}, &error) ||
            fail(failure, "%s", error.message));
}

KernelChoice schema_kernel_choice(const char *word) {
    static const char *const words[KERNEL_CHOICE_COUNT] = {
        [KERNELS_SUM] = "sum", [KERNELS_EACH] = "each", [KERNELS_ANY] = "any"};
    for (KernelChoice choice = 0; choice < KERNEL_CHOICE_COUNT; choice++)
        if (strcmp(word, words[choice]) == 0)
            return choice;
    return KERNEL_CHOICE_COUNT;
}

static bool is_kernel_choice(const cJSON *value, const cJSON *root, Failure *failure) {
    return is_text(value, root, failure) &&
           (schema_kernel_choice(value->valuestring) != KERNEL_CHOICE_COUNT ||
            fail(failure, "it must be \"sum\", \"each\" or \"any\""));
}

static const Key CHECK[] = {
    {"measure", .test = is_expression, .required = true},
    {"at_least", .test = is_expression},
    {"at_most", .test = is_expression},
    {"when", .test = is_expression},
    {"what", .test = is_text},
    {"kernels", .test = is_kernel_choice},
    {"all_launches", .test = is_flag},
    {0},
};
static const Key RULE[] = {
    {"name", .test = is_text, .required = true},
    {"hint", .test = is_text},
    {"points", .test = is_amount},
    {"required", .test = is_flag},
    {"even_if_wrong", .test = is_flag},
    {"checks", .members = CHECK, .list = true, .required = true},
    {0},
};
static const Key TOLERANCE[] = {
    {"relative", .test = is_amount},
    {"scale", .test = is_amount},
    {"absolute", .test = is_amount},
    {"worst_levels", .test = is_amount},
    {"mean_levels", .test = is_amount},
    {"overshoot_levels", .test = is_amount},
    {0},
};
static const Key POINTS[] = {
    {"answers", .test = is_amount, .required = true},
    {"findings", .test = is_finding_points},
    {0},
};
static const Key WORK[] = {
    {"bytes", .test = is_size_expression}, {"flops", .test = is_size_expression}, {0}};
static const Key ASSIGNMENT[] = {
    {"format", .test = is_format, .required = true},
    {"name", .test = is_file_name},
    {"title", .test = is_text},
    {"aliases", .test = is_text, .list = true},
    {"order", .test = is_amount},
    {"part", .test = is_text},
    {"inputs", .test = is_file_names, .list = true},
    {"expected", .test = is_file_names},
    {"type", .test = is_type},
    {"tolerance", .members = TOLERANCE},
    {"arguments", .test = is_text, .list = true},
    {"submit", .test = is_text, .list = true},
    {"provided", .test = is_text, .list = true},
    {"flags", .test = is_text, .list = true},
    {"toolchain", .test = is_toolchain},
    {"generator", .test = is_text},
    {"datasets", .test = is_text},
    {"skeleton", .test = is_text},
    {"handout", .test = is_text},
    {"solution", .test = is_text},
    {"solutions", .test = is_text},
    {"mistakes", .test = is_text},
    {"time_limit", .test = is_limit},
    {"memory_limit", .test = is_limit},
    {"gpus", .test = is_gpu_count},
    {"points", .members = POINTS},
    {"rules", .members = RULE, .list = true},
    {"count_libraries", .test = is_flag},
    {"work", .members = WORK},
    {0},
};

static bool check_object(const cJSON *object, const Key *keys, const char *path, const cJSON *root,
                         Failure *failure);

static bool check_one(const cJSON *value, const Key *key, const char *path, const cJSON *root,
                      Failure *failure) {
    if (key->test)
        return key->test(value, root, failure) || fail_within(failure, "\"%s\"", path);
    if (!cJSON_IsObject(value))
        return fail(failure, "\"%s\": it must be an object, in { }", path);
    if (key->members == CHECK && json_get(value, "measure") && !json_get(value, "at_least") &&
        !json_get(value, "at_most"))
        return check_object(value, key->members, path, root, failure) &&
               fail(failure, "\"%s\": it needs \"at_least\" or \"at_most\"", path);
    return check_object(value, key->members, path, root, failure);
}

static bool check_value(const cJSON *value, const Key *key, const char *path, const cJSON *root,
                        Failure *failure) {
    if (!key->list)
        return check_one(value, key, path, root, failure);
    if (!cJSON_IsArray(value) || (key->required && !value->child))
        return fail(failure, "\"%s\": it must be a list of one or more, in [ ]", path);
    int index = 0;
    const cJSON *item;
    cJSON_ArrayForEach (item, value) {
        OWNED char *item_path = text_format("%s[%d]", path, index++);
        if (!check_one(item, key, item_path, root, failure))
            return false;
    }
    return true;
}

static bool refuse_key(const char *name, const char *path, const Key *keys, Failure *failure) {
    OWNED_STRINGS names = {0};
    for (; keys->name; keys++)
        strings_add(&names, "%s", keys->name);
    const char *near = nearest_spelling(name, &names);
    OWNED char *all = strings_join(&names, ", ");
    return near ? fail(failure, "\"%s\" is not a key. Did you mean \"%s\"?", path, near)
                : fail(failure, "\"%s\" is not a key. The keys there are: %s", path, all);
}

static bool check_object(const cJSON *object, const Key *keys, const char *path, const cJSON *root,
                         Failure *failure) {
    const char *dot = *path ? "." : "";
    const cJSON *value;
    cJSON_ArrayForEach (value, object) {
        OWNED char *value_path = text_format("%s%s%s", path, dot, value->string);
        const Key *key = keys;
        while (key->name && strcmp(key->name, value->string) != 0)
            key++;
        if (!key->name)
            return refuse_key(value->string, value_path, keys, failure);
        if (json_get(object, key->name) != value)
            return fail(failure, "\"%s\" is given twice", value_path);
        if (!check_value(value, key, value_path, root, failure))
            return false;
    }
    for (; keys->name; keys++)
        if (keys->required && !json_get(object, keys->name))
            return fail(failure, "\"%s%s%s\" is missing", path, dot, keys->name);
    return true;
}

static bool check_together(const cJSON *json, Failure *failure) {
    bool expected = json_get(json, "expected"), has_files = expected || json_length(json, "inputs");
    bool generator = json_get(json, "generator"), datasets = json_get(json, "datasets");
    if (expected != (json_get(json, "type") != NULL))
        return fail(failure, "\"%s\" is missing: \"expected\" and \"type\" go together",
                    expected ? "type" : "expected");
    if (generator && datasets)
        return fail(failure, "give \"generator\" or \"datasets\", not both");
    if (has_files && !generator && !datasets)
        return fail(failure, "\"generator\" or \"datasets\" is missing");
    if (!has_files && (generator || datasets))
        return fail(failure, "\"inputs\" and \"expected\" are missing");
    return json_length(json, "inputs") <= MAX_INPUTS ||
           fail(failure, "\"inputs\": there can be at most %d", MAX_INPUTS);
}

bool schema_check(const cJSON *json, Failure *failure) {
    if (!cJSON_IsObject(json))
        return fail(failure, "it must be one object, in { }");
    // A later format may have other keys, and that is the thing to say.
    const cJSON *format = json_get(json, "format");
    return (!format || check_one(format, &ASSIGNMENT[0], "format", json, failure)) &&
           check_object(json, ASSIGNMENT, "", json, failure) && check_together(json, failure);
}
