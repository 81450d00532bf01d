#include "client/core/hints.h"

#include <sys/param.h>

#include "client/core/requests.h"

enum { SYNC_DOMAINS = 4, NO_WAIT_POLICY = -1 };

static const vgpu_failure no_such_attribute = {
    cudaErrorInvalidValue, SEVERITY_WARNING,
    "A stream has an access policy window, a synchronization policy, a priority and a memory "
    "synchronization domain. The other attributes are for launches."};

typedef struct {
    vgpu_stream_hints hints;
    int priority, device;
} stream_settings;

int vgpu_nearest_priority(int priority) {
    return MAX(VGPU_GREATEST_PRIORITY, MIN(priority, VGPU_LEAST_PRIORITY));
}

static cudaError_t check_window(const struct cudaAccessPolicyWindow *window,
                                vgpu_severity severity) {
    const vgpu_failure refused = {
        cudaErrorInvalidValue, severity,
        "num_bytes may be up to the device's accessPolicyMaxWindowSize, which is 0 before compute "
        "capability 8.0. hitRatio is from 0 to 1, and missProp is Normal or Streaming."};
    const size_t most = vgpu_card()->access_window_bytes;
    if (window->num_bytes > most)
        return vgpu_fail(&refused,
                         "the access policy window has %zu bytes, and this card allows %zu",
                         window->num_bytes, most);
    if (!(window->hitRatio >= 0 && window->hitRatio <= 1))
        return vgpu_fail(&refused, "the access policy window's hitRatio is %g", window->hitRatio);
    if (window->missProp == cudaAccessPropertyPersisting)
        return vgpu_fail(&refused, "the access policy window asks that misses persist");
    return cudaSuccess;
}

// A hint that a stream refuses costs only speed, but a launch with one does not run.
static cudaError_t check_hint(int which, const cudaLaunchAttributeValue *value,
                              vgpu_severity severity) {
    const vgpu_failure out_of_range = {
        cudaErrorInvalidValue, severity,
        "Set the member of the value that goes with the attribute, to one of its named constants."};
    bool in_range = true;
    if (which == cudaLaunchAttributeAccessPolicyWindow)
        return check_window(&value->accessPolicyWindow, severity);
    if (which == cudaLaunchAttributeSynchronizationPolicy)
        in_range = value->syncPolicy >= cudaSyncPolicyAuto &&
                   value->syncPolicy <= cudaSyncPolicyBlockingSync;
    else if (which == cudaLaunchAttributeMemSyncDomain)
        in_range = value->memSyncDomain <= cudaLaunchMemSyncDomainRemote;
    else if (which == cudaLaunchAttributeMemSyncDomainMap)
        in_range = value->memSyncDomainMap.default_ < SYNC_DOMAINS &&
                   value->memSyncDomainMap.remote < SYNC_DOMAINS;
    return in_range ? cudaSuccess
                    : vgpu_fail(&out_of_range, "the value of attribute %d is out of range", which);
}

cudaError_t vgpu_check_launch_hint(const cudaLaunchAttribute *attribute) {
    static const vgpu_failure for_streams = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                             "Set it with cudaStreamSetAttribute."};
    if (attribute->id == cudaLaunchAttributeSynchronizationPolicy)
        return vgpu_fail(&for_streams, "a launch has no synchronization policy");
    return check_hint(attribute->id, &attribute->val, SEVERITY_ERROR);
}

static cudaError_t read_settings(cudaStream_t stream, stream_settings *settings) {
    const vgpu_reply facts = vgpu_request_handle_facts(HANDLE_STREAM, stream);
    TRY(facts.status);
    memcpy(&settings->hints, vgpu_link.payload, sizeof settings->hints);
    settings->priority = (int)facts.values[1];
    settings->device = (int)facts.values[3];
    return cudaSuccess;
}

static cudaError_t write_settings(cudaStream_t stream, const stream_settings *settings) {
    vgpu_command command = vgpu_stream_command(COMMAND_SET_STREAM_HINTS, stream);
    command.stream_hints.hints = settings->hints;
    command.stream_hints.priority = settings->priority;
    return vgpu_ask(&command, NULL).status;
}

cudaError_t vgpu_get_stream_hint(cudaStream_t stream, int which, cudaLaunchAttributeValue *value) {
    REQUIRE(value != NULL);
    stream_settings settings;
    TRY(read_settings(stream, &settings));
    const vgpu_stream_hints *hints = &settings.hints;
    const vgpu_access_window *window = &hints->window;
    switch (which) {
    case cudaLaunchAttributeAccessPolicyWindow:
        value->accessPolicyWindow =
            (struct cudaAccessPolicyWindow){(void *)window->base, window->bytes, window->hit_ratio,
                                            window->on_hit, window->on_miss};
        return cudaSuccess;
    case cudaLaunchAttributeSynchronizationPolicy:
        value->syncPolicy = (int)hints->wait_policy ?: NO_WAIT_POLICY;
        return cudaSuccess;
    case cudaLaunchAttributePriority:
        value->priority = settings.priority;
        return cudaSuccess;
    case cudaLaunchAttributeMemSyncDomainMap:
        value->memSyncDomainMap.default_ = hints->default_domain;
        value->memSyncDomainMap.remote = hints->has_domain_map ? hints->remote_domain : 1;
        return cudaSuccess;
    case cudaLaunchAttributeMemSyncDomain:
        value->memSyncDomain = hints->domain;
        return cudaSuccess;
    default:
        return vgpu_fail(&no_such_attribute, "a stream has no attribute %d", which);
    }
}

cudaError_t vgpu_set_stream_hint(cudaStream_t stream, int which,
                                 const cudaLaunchAttributeValue *value) {
    REQUIRE(value != NULL);
    stream_settings settings;
    TRY(read_settings(stream, &settings));
    TRY(check_hint(which, value, SEVERITY_WARNING));
    vgpu_stream_hints *hints = &settings.hints;
    const struct cudaAccessPolicyWindow *window = &value->accessPolicyWindow;
    switch (which) {
    case cudaLaunchAttributeAccessPolicyWindow:
        hints->window = (vgpu_access_window){(uintptr_t)window->base_ptr, window->num_bytes,
                                             window->hitRatio, window->hitProp, window->missProp};
        break;
    case cudaLaunchAttributeSynchronizationPolicy:
        hints->wait_policy = value->syncPolicy;
        break;
    case cudaLaunchAttributePriority:
        settings.priority = vgpu_nearest_priority(value->priority);
        break;
    case cudaLaunchAttributeMemSyncDomainMap:
        hints->has_domain_map = true;
        hints->default_domain = value->memSyncDomainMap.default_;
        hints->remote_domain = value->memSyncDomainMap.remote;
        break;
    case cudaLaunchAttributeMemSyncDomain:
        hints->domain = value->memSyncDomain;
        break;
    default:
        return vgpu_fail(&no_such_attribute, "a stream has no attribute %d", which);
    }
    return write_settings(stream, &settings);
}

cudaError_t vgpu_copy_stream_hints(cudaStream_t to, cudaStream_t from) {
    static const vgpu_failure two_devices = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                             "Use cudaStreamSetAttribute on the other device."};
    stream_settings target, source;
    TRY(read_settings(to, &target));
    TRY(read_settings(from, &source));
    if (target.device != source.device)
        return vgpu_fail(&two_devices, "the streams are those of devices %d and %d", target.device,
                         source.device);
    return write_settings(to, &source);
}
