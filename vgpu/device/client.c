#include "device/client.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "device/commands.h"

enum { MOST_TEXTS = 1 << 20, MOST_HOST_FINDINGS = 4096, SOURCE_LIST_ENDING = 3 };

cudaError_t vgpu_do_hello(vgpu_device *device, const vgpu_command *command, const void *payload) {
    WELL_FORMED(command->hello.version == VGPU_PROTOCOL_VERSION);
    const uint32_t gpus = device->options.gpus ?: MAX(command->hello.gpus, 1);
    WELL_FORMED(gpus <= VGPU_MOST_GPUS);
    WELL_FORMED(vgpu_set_window(&device->host_memory, command->hello.window));
    device->greeted = true;
    device->reply.values[0] = device->gpu_count = gpus;
    vgpu_make_default_streams(device);
    vgpu_adopt_profile(device,
                       device->options.profile ?: vgpu_nearest_profile(command->hello.capability));
    device->toolkit_major = (int)command->hello.toolkit_major;
    // The NULs after it end a name, a text and the list, wherever it was cut.
    device->sources = vgpu_needed(calloc(command->payload_size + SOURCE_LIST_ENDING, 1));
    memcpy(device->sources, payload, command->payload_size);
    device->reply_payload = &device->profile;
    device->reply_payload_size = sizeof device->profile;
    return cudaSuccess;
}

char *vgpu_clean_text(const void *bytes, size_t size) {
    char *text = vgpu_needed(strndup(bytes, MIN(size, VGPU_LONGEST_TEXT)));
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    return text;
}

cudaError_t vgpu_do_text(vgpu_device *device, const vgpu_command *command, const void *payload) {
    WELL_FORMED(device->text_count < MOST_TEXTS);
    char *text = vgpu_clean_text(payload, command->payload_size);
    const char *kept = vgpu_arena_text(&device->arena, text, strlen(text));
    free(text);
    *ARENA_PUSH(&device->arena, device->texts, device->text_count) = kept;
    device->reply.values[0] = device->text_count;
    return cudaSuccess;
}

const char *vgpu_text(const vgpu_device *device, uint32_t number) {
    return number >= 1 && number <= device->text_count ? device->texts[number - 1] : NULL;
}

vgpu_place vgpu_host_place_of(const vgpu_device *device, vgpu_host_line at) {
    const char *file = vgpu_text(device, at.file);
    return file && at.line > 0 ? (vgpu_place){file, at.line} : (vgpu_place){0};
}

void vgpu_add_host_finding(vgpu_device *device, const vgpu_finding_key *key, const char *format,
                           ...) {
    if (vgpu_count_repeat(device->checks, key, 1) ||
        device->host_finding_counts[key->severity]++ >= MOST_HOST_FINDINGS)
        return;
    char message[VGPU_LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    vgpu_add_finding(device->checks, key, 1, "%s", message);
}

cudaError_t vgpu_fail(vgpu_device *device, const vgpu_failure *failure, const char *format, ...) {
    char detail[VGPU_LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    vgpu_finding_key key = {.kind = FINDING_API,
                            .severity = failure->severity,
                            .cause = failure->cause,
                            .places = {device->call.place}};
    const cudaError_t code = device->call.failure_code ?: failure->code;
    vgpu_add_host_finding(device, &key, "%s failed (%s): %s.", device->call.name,
                          vgpu_error_text(code), detail);
    return code;
}

// One race can replace another in the list, so the client may not add any.
cudaError_t vgpu_do_finding(vgpu_device *device, const vgpu_command *command, const void *payload) {
    const char *cause = vgpu_text(device, command->finding.cause);
    WELL_FORMED(command->finding.kind == FINDING_API ||
                command->finding.kind == FINDING_OUT_OF_BOUNDS);
    WELL_FORMED(command->finding.severity <= SEVERITY_WARNING && cause != NULL);
    vgpu_finding_key key = {
        .kind = command->finding.kind,
        .severity = command->finding.severity,
        .cause = cause,
        .places = {device->call.place, vgpu_host_place_of(device, command->finding.other)}};
    char *message = vgpu_clean_text(payload, command->payload_size);
    vgpu_add_host_finding(device, &key, "%s", message);
    free(message);
    return cudaSuccess;
}

void vgpu_send_remark(vgpu_device *device, vgpu_notice notice, const char *label,
                      const char *message, const char *cause, const vgpu_place places[2]) {
    const char *strings[REMARK_STRINGS] = {[REMARK_LABEL] = label,
                                           [REMARK_MESSAGE] = message,
                                           [REMARK_CAUSE] = cause,
                                           [REMARK_FILE] = places[0].file,
                                           [REMARK_OTHER_FILE] = places[1].file};
    for (int i = 0; i < REMARK_STRINGS; i++)
        notice.payload_size += strlen(strings[i] ?: "") + 1;
    char *payload = vgpu_needed(malloc(notice.payload_size)), *end = payload;
    for (int i = 0; i < REMARK_STRINGS; i++)
        end = stpcpy(end, strings[i] ?: "") + 1;
    notice.remark.line = places[0].line;
    notice.remark.other_line = places[1].line;
    device->port.send(device->port.context, &notice, payload);
    free(payload);
}

void vgpu_send_finding(vgpu_device *device, vgpu_notice_kind kind, const vgpu_finding *finding) {
    const vgpu_finding_key *key = &finding->key;
    vgpu_notice notice = {kind, .remark = {.severity = key->severity, .count = finding->count}};
    vgpu_send_remark(device, notice, vgpu_finding_kind_name(key->kind), finding->message,
                     key->cause, key->places);
}

void vgpu_announce_finding(void *context, const vgpu_finding *finding) {
    vgpu_device *device = context;
    device->finding_count++;
    vgpu_send_finding(device, NOTICE_FINDING, finding);
}

void vgpu_send_output(void *context, bool to_stderr, const char *text, size_t length) {
    vgpu_device *device = context;
    for (size_t done = 0; done < length; done += VGPU_LARGEST_PAYLOAD) {
        vgpu_notice notice = {NOTICE_PRINT, MIN(length - done, VGPU_LARGEST_PAYLOAD),
                              .to_stderr = to_stderr};
        device->port.send(device->port.context, &notice, text + done);
    }
}
