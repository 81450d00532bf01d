#include "serve/routes.h"

#include "assignment/datasets.h"
#include "assignment/pictures.h"
#include "assignment/project.h"
#include "serve/attempts.h"
#include "serve/course.h"
#include "serve/handout.h"
#include "support/layout.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_REPLY = 64 << 20 };

typedef struct {
    Site *site;
    const HttpRequest *request;
    Workspace workspace; // of the `work` argument, for the routes that have one
    Failure failure;
} Call;

static HttpReply failed(const Call *call, int status) {
    return http_message(status, call->failure.message);
}

static const char *argument(const Call *call, const char *name) {
    return http_argument(call->request, name);
}

// 0 if there is none.
static int attempt_argument(const Call *call) {
    const char *text = argument(call, "attempt");
    return text && text_matches(text, "^[0-9]{1,9}$") ? (int)strtol(text, NULL, 10) : 0;
}

static HttpReply reply_with_file(Call *call, const char *path, const char *type) {
    size_t size;
    char *bytes = path ? file_read(path, LARGEST_REPLY, &size, &call->failure) : NULL;
    return bytes ? http_bytes(type, bytes, size) : failed(call, HTTP_NOT_FOUND);
}

static HttpReply reply_with_attempt(const Call *call, int number) {
    if (!number)
        return failed(call, HTTP_FAILED);
    cJSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "attempt", number);
    return http_json(json);
}

// The page's own files

static char *asset_path(const char *name, Failure *failure) {
    OWNED char *folder = layout_path("share/wb/serve");
    OWNED char *resolved = realpath(folder, NULL);
    return path_within(resolved ?: folder, name, failure);
}

// Its <base> puts the token into every address that it asks for.
static HttpReply get_page(Call *call) {
    static const char placeholder[] = "TOKEN";
    OWNED char *path = asset_path("index.html", &call->failure);
    OWNED char *page = path ? file_read(path, LARGEST_REPLY, NULL, &call->failure) : NULL;
    const char *at = page ? strstr(page, placeholder) : NULL;
    if (!at)
        return failed(call, HTTP_FAILED);
    char *html = text_format("%.*s%s%s", (int)(at - page), page, call->site->token.text,
                             at + strlen(placeholder));
    return http_bytes("text/html; charset=utf-8", html, strlen(html));
}

static HttpReply get_asset(Call *call, const char *name) {
    bool is_script = text_ends_with(name, ".js");
    if (!is_script && !text_ends_with(name, ".css"))
        return http_message(HTTP_NOT_FOUND, "There is no such page.");
    OWNED char *path = asset_path(name, &call->failure);
    return reply_with_file(call, path, is_script ? "text/javascript" : "text/css");
}

// The course

static HttpReply get_course(Call *call) {
    cJSON *course = course_describe(call->site->root, &call->failure);
    return course ? http_json(course) : failed(call, HTTP_FAILED);
}

static HttpReply post_start(Call *call) {
    OWNED char *folder =
        course_start(call->site->root, argument(call, "assignment") ?: "", &call->failure);
    if (!folder)
        return failed(call, HTTP_BAD_REQUEST);
    cJSON *json = allocated(cJSON_CreateObject());
    json_set_string(json, "work", folder);
    return http_json(json);
}

// One assignment

static HttpReply get_work(Call *call) {
    const Assignment *assignment = &call->workspace.assignment;
    cJSON *json = allocated(cJSON_CreateObject());
    json_set_text(json, "folder", "%s", call->workspace.folder);
    json_set_text(json, "name", "%s", assignment->name);
    json_set_text(json, "title", "%s", assignment->title);
    OWNED_STRINGS own_files = project_file_names(assignment);
    json_set_string(json, "first_file", own_files.items[0]);
    OWNED char *work = http_encode_argument(argument(call, "work"));
    OWNED char *pictures = text_format("api/picture?work=%s&name=", work);
    OWNED char *handout = handout_html(assignment, pictures, &call->failure);
    if (handout)
        json_set_string(json, "handout", handout);
    else
        json_set_text(json, "handout_problem", "%s", call->failure.message);
    return http_json(json);
}

static HttpReply get_picture(Call *call) {
    const char *name = argument(call, "name") ?: "";
    const char *type = picture_type(name);
    const Assignment *assignment = &call->workspace.assignment;
    if (!type || !assignment->handout)
        return http_message(HTTP_NOT_FOUND, "That is no picture of the handout's.");
    OWNED char *path = picture_find(assignment, name, &call->failure);
    return reply_with_file(call, path, type);
}

static HttpReply get_datasets(Call *call) {
    const Assignment *assignment = &call->workspace.assignment;
    TEMPORARY char *generated = folder_make_temporary(&call->failure);
    OWNED_DATASETS datasets = {0};
    if (!generated ||
        !datasets_open_own(assignment, DEFAULT_SEED, generated, &datasets, &call->failure))
        return failed(call, HTTP_FAILED);
    cJSON *list = allocated(cJSON_CreateArray());
    FOR_EACH (dataset, datasets) {
        cJSON *item = json_append_object(list);
        json_set_text(item, "name", "%s", dataset->name);
        json_set_text(item, "label", "%s", dataset->label);
    }
    return http_json(list);
}

// Its files, as they are now or, with an `attempt` argument, as they were then

static HttpReply get_files(Call *call) {
    const Workspace *workspace = &call->workspace;
    int attempt = attempt_argument(call);
    OWNED_UPLOADS files = attempt ? attempt_files(workspace, attempt) : workspace_files(workspace);
    cJSON *list = allocated(cJSON_CreateArray());
    FOR_EACH (file, files) {
        if (!workspace_is_editable(workspace, file->name))
            continue;
        cJSON *item = json_append_object(list);
        json_set_string(item, "name", file->name);
        json_set_string(item, "version", file_version(file->path).text);
        json_set_flag(item, "is_provided", project_provides(&workspace->assignment, file->name));
    }
    return http_json(list);
}

static char *file_argument(Call *call, int attempt) {
    const char *name = argument(call, "name") ?: "";
    if (!workspace_is_editable(&call->workspace, name)) {
        fail(&call->failure, "That is not one of the assignment's files.");
        return NULL;
    }
    if (!attempt)
        return path_within(call->workspace.folder, name, &call->failure);
    OWNED char *files = attempt_path(&call->workspace, attempt, "files", &call->failure);
    return files ? path_within(files, name, &call->failure) : NULL;
}

static HttpReply with_version(HttpReply reply, FileVersion version) {
    memcpy(reply.version, version.text, sizeof reply.version);
    return reply;
}

static HttpReply get_file(Call *call) {
    OWNED char *path = file_argument(call, attempt_argument(call));
    HttpReply reply = reply_with_file(call, path, "application/octet-stream");
    return with_version(reply, file_version_of(reply.body, reply.size));
}

// The page says which version it edited, so that an edit made elsewhere is never overwritten.
static HttpReply put_file(Call *call) {
    const HttpRequest *request = call->request;
    OWNED char *path = file_argument(call, 0);
    if (!path)
        return failed(call, HTTP_NOT_FOUND);
    const char *edited = http_header(request, "If-Match");
    if (!edited || strcmp(edited, file_version(path).text) != 0)
        return http_message(HTTP_CHANGED_MEANWHILE, "The file has changed on disk.");
    if (!file_write(path, request->body, request->body_size, &call->failure))
        return failed(call, HTTP_FAILED);
    return with_version(http_message(HTTP_OK, ""),
                        file_version_of(request->body, request->body_size));
}

// Its attempts

static HttpReply get_attempts(Call *call) {
    return http_json(attempts_list(&call->workspace));
}

// Keeps the side of a conflict that is about to lose: the files on disk or, with a `name`, the
// page's text of that one.
static HttpReply post_keep(Call *call) {
    NewAttempt kept = {.replaced_name = argument(call, "name"),
                       .text = call->request->body,
                       .text_size = call->request->body_size};
    OWNED char *path = kept.replaced_name ? file_argument(call, 0) : NULL;
    if (kept.replaced_name && !path)
        return failed(call, HTTP_NOT_FOUND);
    return reply_with_attempt(call, attempt_add(&call->workspace, &kept, &call->failure));
}

static HttpReply post_restore(Call *call) {
    int attempt = attempt_argument(call);
    bool restored = attempt_restore(&call->workspace, attempt, &call->failure);
    return reply_with_attempt(call, restored ? attempt : 0);
}

static HttpReply start_run(Call *call, RunRequest run) {
    bool started =
        run.attempt && runner_start(&call->site->runner, &call->workspace, &run, &call->failure);
    return reply_with_attempt(call, started ? run.attempt : 0);
}

static HttpReply post_run(Call *call) {
    NewAttempt attempt = {.is_run = true, .dataset = argument(call, "dataset")};
    int number = attempt_add(&call->workspace, &attempt, &call->failure);
    return start_run(call, (RunRequest){.attempt = number, .dataset = attempt.dataset});
}

static HttpReply post_origin(Call *call) {
    RunRequest run = {attempt_argument(call), argument(call, "dataset"), argument(call, "element")};
    if (!run.attempt || !run.dataset || !run.element)
        return http_message(HTTP_BAD_REQUEST, "Name an attempt, a dataset and an element.");
    return start_run(call, run);
}

static HttpReply post_cancel(Call *call) {
    runner_stop(&call->site->runner);
    return http_message(HTTP_OK, "");
}

static const char *part_argument(const Call *call) {
    return strcmp(argument(call, "part") ?: "", "origin") == 0 ? "origin" : "run";
}

static char *output_argument(Call *call, const char *extension) {
    OWNED char *name = text_format("%s.%s", part_argument(call), extension);
    return attempt_path(&call->workspace, attempt_argument(call), name, &call->failure);
}

static HttpReply get_progress(Call *call) {
    OWNED char *stream = output_argument(call, "jsonl");
    OWNED char *errors = output_argument(call, "txt");
    if (!stream || !errors)
        return failed(call, HTTP_NOT_FOUND);
    cJSON *json = allocated(cJSON_CreateObject());
    // In this order, a run that is said to have ended has all of its events.
    json_set_flag(json, "is_running", runner_is_writing(&call->site->runner, stream));
    json_set(json, "events",
             attempt_events(&call->workspace, attempt_argument(call), part_argument(call)));
    OWNED char *complaint = file_read(errors, LARGEST_REPLY, NULL, &call->failure);
    json_set_text(json, "stderr", "%s", complaint ?: "");
    return http_json(json);
}

// As text, so that it can be shown only in the page's frame, where no script runs.
static HttpReply get_report(Call *call) {
    OWNED char *path = output_argument(call, "html");
    return reply_with_file(call, path, "text/plain; charset=utf-8");
}

static const struct {
    const char *method, *path;
    HttpReply (*answer)(Call *call);
    bool has_work;
} ROUTES[] = {
    {"GET", "", get_page, false},
    {"GET", "api/course", get_course, false},
    {"POST", "api/start", post_start, false},
    {"POST", "api/cancel", post_cancel, false},
    {"GET", "api/work", get_work, true},
    {"GET", "api/picture", get_picture, true},
    {"GET", "api/datasets", get_datasets, true},
    {"GET", "api/files", get_files, true},
    {"GET", "api/file", get_file, true},
    {"PUT", "api/file", put_file, true},
    {"GET", "api/attempts", get_attempts, true},
    {"POST", "api/keep", post_keep, true},
    {"POST", "api/restore", post_restore, true},
    {"POST", "api/run", post_run, true},
    {"POST", "api/origin", post_origin, true},
    {"GET", "api/progress", get_progress, true},
    {"GET", "api/report", get_report, true},
};

HttpReply routes_answer(Site *site, const HttpRequest *request) {
    Call call = {.site = site, .request = request};
    const char *path = guard_inner_path(request);
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        if (strcmp(ROUTES[i].path, path) != 0 || strcmp(ROUTES[i].method, request->method) != 0)
            continue;
        bool is_ready = !ROUTES[i].has_work || workspace_open(site->root, argument(&call, "work"),
                                                              &call.workspace, &call.failure);
        HttpReply reply = is_ready ? ROUTES[i].answer(&call) : failed(&call, HTTP_NOT_FOUND);
        workspace_free(&call.workspace);
        return reply;
    }
    return get_asset(&call, path);
}
