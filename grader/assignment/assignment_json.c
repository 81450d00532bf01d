// The schema vouches for every value first, so the readers here need only supply defaults.
#include "assignment/assignment_json.h"

#include "assignment/built_in.h"
#include "assignment/project.h"
#include "assignment/schema.h"
#include "support/files.h"

#include <float.h>
#include <math.h>

static const double DEFAULT_SECONDS = 10, DEFAULT_MEGABYTES = 4096;
static const double DEFAULT_POINTS = 100, DEFAULT_FINDING_POINTS = 10;

static const char *read_text(Arena *arena, const cJSON *object, const char *key,
                             const char *usual) {
    return arena_copy(arena, json_get(object, key) ? json_text(object, key) : usual);
}

static double read_number(const cJSON *object, const char *key, double usual) {
    return json_get(object, key) ? json_number(object, key) : usual;
}

// One name, a list of them, or none.
static Names read_names(Arena *arena, const cJSON *value) {
    Names names = {0};
    if (cJSON_IsString(value))
        *LIST_ADD(arena, names) = arena_copy(arena, value->valuestring);
    const cJSON *item;
    cJSON_ArrayForEach (item, value)
        *LIST_ADD(arena, names) = arena_copy(arena, item->valuestring);
    return names;
}

// A plain number is an expression too. NULL if the key is absent.
static const char *read_expression(Arena *arena, const cJSON *object, const char *key) {
    const cJSON *value = json_get(object, key);
    if (!value)
        return NULL;
    if (cJSON_IsString(value))
        return arena_copy(arena, value->valuestring);
    double finite = fmax(-DBL_MAX, fmin(value->valuedouble, DBL_MAX)); // 1e999 is valid JSON
    return arena_text(arena, "%.17g", finite);
}

// Where the key is absent, a file or folder of the `usual` name is the part, if there is one.
static const char *read_path(Assignment *assignment, const cJSON *json, const char *key,
                             const char *usual) {
    bool is_named = json_get(json, key) != NULL;
    if (!is_named && !usual)
        return NULL;
    OWNED char *path = path_join(assignment->folder, is_named ? json_text(json, key) : usual);
    if (!is_named && !is_file(path) && !is_folder(path))
        return NULL;
    return arena_copy(&assignment->arena, path);
}

static RuleCheck read_check(Arena *arena, const cJSON *json) {
    RuleCheck check = {
        .measure = read_expression(arena, json, "measure"),
        .at_least = read_expression(arena, json, "at_least"),
        .at_most = read_expression(arena, json, "at_most"),
        .when = read_expression(arena, json, "when"),
        .kernels = schema_kernel_choice(read_text(arena, json, "kernels", "sum")),
        .all_launches = json_flag(json, "all_launches"),
    };
    check.what = read_text(arena, json, "what", check.measure);
    return check;
}

static Rule read_rule(Arena *arena, const cJSON *json) {
    Rule rule = {
        .name = read_text(arena, json, "name", ""),
        .hint = read_text(arena, json, "hint", ""),
        .points = read_number(json, "points", 0),
        .required = json_flag(json, "required"),
        .even_if_wrong = json_flag(json, "even_if_wrong"),
    };
    const cJSON *check;
    cJSON_ArrayForEach (check, json_get(json, "checks"))
        *LIST_ADD(arena, rule.checks) = read_check(arena, check);
    return rule;
}

static void read_marks(const cJSON *json, Assignment *assignment) {
    const cJSON *points = json_get(json, "points"), *item;
    if (points) {
        assignment->answer_points = json_number(points, "answers");
        assignment->finding_points = json_number(points, "findings");
    } else {
        const bool has_findings = TOOLCHAINS[assignment->toolchain].findings_mark != NULL;
        assignment->finding_points = has_findings ? DEFAULT_FINDING_POINTS : 0;
        assignment->answer_points = DEFAULT_POINTS - assignment->finding_points;
    }
    assignment->max_score = assignment->answer_points + assignment->finding_points;
    assignment->counts_libraries = !cJSON_IsFalse(json_get(json, "count_libraries"));
    cJSON_ArrayForEach (item, json_get(json, "rules")) {
        Rule rule = read_rule(&assignment->arena, item);
        *LIST_ADD(&assignment->arena, assignment->rules) = rule;
        assignment->max_score += rule.points;
    }
}

static void read_inputs_and_answer(const cJSON *json, Assignment *assignment) {
    Arena *arena = &assignment->arena;
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "inputs"))
        *LIST_ADD(arena, assignment->inputs) = read_names(arena, item);
    assignment->expected = read_names(arena, json_get(json, "expected"));
    assignment->wants_answer = assignment->expected.count > 0;
    assignment->type = read_text(arena, json, "type", "");
    wb_error error;
    wb_answer_type_parse(assignment->type, &assignment->answer_type, &error);
    cJSON_ArrayForEach (item, json_get(json, "tolerance"))
        wb_tolerance_set(&assignment->tolerance, item->string, item->valuedouble, &error);
}

bool assignment_from_json(const cJSON *json, const char *folder, Assignment *assignment,
                          Failure *failure) {
    *assignment = (Assignment){0};
    if (!schema_check(json, failure))
        return false;
    Arena *arena = &assignment->arena;
    OWNED char *description = allocated(cJSON_PrintUnformatted(json));
    assignment->description = arena_copy(arena, description);
    assignment->folder = arena_copy(arena, folder);
    assignment->name = read_text(arena, json, "name", path_name(folder));
    assignment->title = read_text(arena, json, "title", assignment->name);
    assignment->aliases = read_names(arena, json_get(json, "aliases"));
    assignment->order = read_number(json, "order", 0);
    assignment->part = read_text(arena, json, "part", "");

    assignment->toolchain = toolchain_named(read_text(arena, json, "toolchain", "cuda"));
    const char *extension = TOOLCHAINS[assignment->toolchain].extension;
    OWNED char *skeleton = text_format("skeleton.%s", extension);
    OWNED char *solution = text_format("solution.%s", extension);
    assignment->generator = read_path(assignment, json, "generator", NULL);
    assignment->datasets = read_path(assignment, json, "datasets", NULL);
    assignment->skeleton = read_path(assignment, json, "skeleton", skeleton);
    assignment->handout = read_path(assignment, json, "handout", "README.md");
    assignment->solution = read_path(assignment, json, "solution", solution);
    assignment->solutions = read_path(assignment, json, "solutions", "solutions");
    assignment->mistakes = read_path(assignment, json, "mistakes", "mistakes");

    read_inputs_and_answer(json, assignment);
    assignment->arguments = read_names(arena, json_get(json, "arguments"));
    assignment->time_limit = read_number(json, "time_limit", DEFAULT_SECONDS);
    double megabytes = read_number(json, "memory_limit", DEFAULT_MEGABYTES);
    assignment->memory_limit = (size_t)(megabytes * (1 << 20));
    assignment->gpus = (int)read_number(json, "gpus", 1);

    read_marks(json, assignment);
    assignment->work_bytes = read_expression(arena, json_get(json, "work"), "bytes");
    assignment->work_flops = read_expression(arena, json_get(json, "work"), "flops");
    return built_in_find_generator(json_text(json, "generator"), assignment, failure) &&
           project_read(json, assignment, failure);
}
