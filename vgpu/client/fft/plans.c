// cuFFT's plans and their settings. No transform needs a work area here.
#include <library_types.h>

#include "base/map.h"
#include "client/fft/fft.h"

static vgpu_map plans; // by handle
static int plans_made;

vgpu_fft_result vgpu_fft_fail(vgpu_fft_result result, const char *need) {
    static const char *const NAMES[] = {[CUFFT_INVALID_PLAN] = "INVALID_PLAN",
                                        [CUFFT_INVALID_TYPE] = "INVALID_TYPE",
                                        [CUFFT_INVALID_VALUE] = "INVALID_VALUE",
                                        [CUFFT_INVALID_SIZE] = "INVALID_SIZE"};
    static const vgpu_host_finding bad_argument = {
        FINDING_API, SEVERITY_ERROR,
        .cause = "Compare the arguments with the call's documentation. Sizes, strides and "
                 "distances count elements, not bytes."};
    vgpu_report(&bad_argument, "%s failed (CUFFT_%s): it needs %s.", vgpu_call_name(),
                NAMES[result], need);
    return result;
}

vgpu_fft_plan *vgpu_find_fft_plan(int handle) {
    vgpu_fft_plan *plan = vgpu_map_get(&plans, handle);
    if (!plan)
        vgpu_fft_fail(CUFFT_INVALID_PLAN, "a plan that has been created, and not destroyed");
    return plan;
}

// The arguments of cufftPlanMany, which every other way to plan is a case of.
typedef struct {
    const void *embed;
    long long stride, distance;
} asked_layout;

typedef struct {
    vgpu_fft_type type;
    long long batches;
    int rank;
    const void *sizes;
    asked_layout input, output;
    bool has_64_bits; // in its arrays
} request;

static long long item(const request *asked, const void *array, int axis) {
    const int index = axis - (FFT_AXES - asked->rank);
    if (index < 0)
        return 1;
    return asked->has_64_bits ? ((const long long *)array)[index] : ((const int *)array)[index];
}

static vgpu_fft_result take_layout(const request *asked, asked_layout given, bool is_halved,
                                   vgpu_fft_layout *layout) {
    FFT_REQUIRE(given.stride > 0 && given.distance > 0, CUFFT_INVALID_VALUE,
                "positive strides and distances");
    layout->stride = given.stride;
    layout->distance = given.distance;
    for (int axis = 0; axis < FFT_AXES; axis++) {
        const long long size = item(asked, asked->sizes, axis);
        layout->embed[axis] = item(asked, given.embed, axis);
        // The outermost length plays no part in any address.
        FFT_REQUIRE(axis <= FFT_AXES - asked->rank ||
                        item(asked, given.embed, axis) >=
                            (is_halved && axis == FFT_LAST_AXIS ? size / 2 + 1 : size),
                    CUFFT_INVALID_VALUE,
                    "inembed and onembed to be at least the sizes of the data");
    }
    return CUFFT_SUCCESS;
}

static vgpu_fft_result describe(const request *asked, vgpu_fft_plan *plan) {
    const vgpu_fft_type type = asked->type;
    vgpu_fft_arguments transform = {.batches = asked->batches,
                                    .is_double = type >= CUFFT_Z2Z,
                                    .input.is_real = type == CUFFT_R2C || type == CUFFT_D2Z,
                                    .output.is_real = type == CUFFT_C2R || type == CUFFT_Z2D};
    FFT_REQUIRE(type == CUFFT_C2C || type == CUFFT_Z2Z || transform.input.is_real ||
                    transform.output.is_real,
                CUFFT_INVALID_TYPE, "a type such as CUFFT_C2C");
    FFT_REQUIRE(asked->rank >= 1 && asked->rank <= FFT_AXES && asked->sizes, CUFFT_INVALID_VALUE,
                "1, 2 or 3 dimensions");
    FFT_REQUIRE(asked->batches > 0, CUFFT_INVALID_SIZE, "a batch of at least 1");
    for (int axis = 0; axis < FFT_AXES; axis++) {
        transform.sizes[axis] = item(asked, asked->sizes, axis);
        FFT_REQUIRE(transform.sizes[axis] - 1 < UINT32_MAX, CUFFT_INVALID_SIZE,
                    "sizes of at least 1");
    }
    const bool has_layouts = asked->input.embed && asked->output.embed;
    vgpu_fft_result result = CUFFT_SUCCESS;
    if (has_layouts)
        result =
            take_layout(asked, asked->input, transform.output.is_real, &transform.input)
                ?: take_layout(asked, asked->output, transform.input.is_real, &transform.output);
    if (result == CUFFT_SUCCESS)
        *plan = (vgpu_fft_plan){type, has_layouts, transform, plan->stream};
    return result;
}

static vgpu_fft_result add_plan(int *handle, const vgpu_fft_plan *plan) {
    FFT_REQUIRE(handle, CUFFT_INVALID_VALUE, "somewhere to put the plan");
    *handle = ++plans_made;
    vgpu_map_put(&plans, *handle, vgpu_clone(plan, sizeof *plan));
    return CUFFT_SUCCESS;
}

static vgpu_fft_result give_work_size(size_t *size) {
    FFT_REQUIRE(size, CUFFT_INVALID_VALUE, "somewhere to put the size");
    *size = 0;
    return CUFFT_SUCCESS;
}

static vgpu_fft_result plan(int *handle, const request *asked) {
    vgpu_fft_plan made = {0};
    return describe(asked, &made) ?: add_plan(handle, &made);
}

static vgpu_fft_result make_plan(int handle, const request *asked, size_t *size) {
    vgpu_fft_plan *found = vgpu_find_fft_plan(handle);
    if (!found)
        return CUFFT_INVALID_PLAN;
    FFT_REQUIRE(!found->type, CUFFT_INVALID_PLAN, "a handle that has no plan yet");
    return describe(asked, found) ?: give_work_size(size);
}

static vgpu_fft_result estimate(const request *asked, size_t *size) {
    return describe(asked, &(vgpu_fft_plan){0}) ?: give_work_size(size);
}

#define FOR_HANDLE(suffix, parameters, ...)                                                        \
    vgpu_fft_result cufftMakePlan##suffix(int handle, UNPACK parameters, size_t *size) {           \
        CALL();                                                                                    \
        return make_plan(handle, &(request){__VA_ARGS__}, size);                                   \
    }                                                                                              \
    vgpu_fft_result cufftGetSize##suffix(int handle, UNPACK parameters, size_t *size) {            \
        CALL();                                                                                    \
        return vgpu_find_fft_plan(handle) ? estimate(&(request){__VA_ARGS__}, size)                \
                                          : CUFFT_INVALID_PLAN;                                    \
    }

#define EACH_WAY(suffix, parameters, ...)                                                          \
    FOR_HANDLE(suffix, parameters, __VA_ARGS__)                                                    \
    vgpu_fft_result cufftPlan##suffix(int *handle, UNPACK parameters) {                            \
        CALL();                                                                                    \
        return plan(handle, &(request){__VA_ARGS__});                                              \
    }                                                                                              \
    vgpu_fft_result cufftEstimate##suffix(UNPACK parameters, size_t *size) {                       \
        CALL();                                                                                    \
        return estimate(&(request){__VA_ARGS__}, size);                                            \
    }

#define MANY(Whole)                                                                                \
    (int rank, const Whole *n, const Whole *inembed, Whole istride, Whole idist,                   \
     const Whole *onembed, Whole ostride, Whole odist, vgpu_fft_type type, Whole batch)

EACH_WAY(1d, (int nx, vgpu_fft_type type, int batch), type, batch, 1, .sizes = &nx)
EACH_WAY(2d, (int nx, int ny, vgpu_fft_type type), type, 1, 2, .sizes = (int[]){nx, ny})
EACH_WAY(3d, (int nx, int ny, int nz, vgpu_fft_type type), type, 1, 3, .sizes = (int[]){nx, ny, nz})
EACH_WAY(Many, MANY(int), type, batch, rank, n, {inembed, istride, idist},
         {onembed, ostride, odist}, false)
FOR_HANDLE(Many64, MANY(long long), type, batch, rank, n, {inembed, istride, idist},
           {onembed, ostride, odist}, true)

vgpu_fft_result cufftCreate(int *handle) {
    CALL();
    return add_plan(handle, &(vgpu_fft_plan){0});
}

vgpu_fft_result cufftDestroy(int handle) {
    CALL();
    vgpu_fft_plan *found = vgpu_find_fft_plan(handle);
    if (!found)
        return CUFFT_INVALID_PLAN;
    vgpu_map_remove(&plans, handle);
    free(found);
    return CUFFT_SUCCESS;
}

vgpu_fft_result cufftSetStream(int handle, cudaStream_t stream) {
    CALL();
    vgpu_fft_plan *found = vgpu_find_fft_plan(handle);
    if (found)
        found->stream = stream;
    return found ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

vgpu_fft_result cufftGetSize(int handle, size_t *size) {
    CALL();
    return vgpu_find_fft_plan(handle) ? give_work_size(size) : CUFFT_INVALID_PLAN;
}

vgpu_fft_result cufftSetWorkArea(int handle, const void *area) {
    (void)area;
    CALL();
    return vgpu_find_fft_plan(handle) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

vgpu_fft_result cufftSetAutoAllocation(int handle, int allocates) {
    (void)allocates;
    CALL();
    return vgpu_find_fft_plan(handle) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

// cuFFT's numbers run one behind the toolkit's.
vgpu_fft_result cufftGetProperty(libraryPropertyType type, int *value) {
    CALL();
    FFT_REQUIRE(value, CUFFT_INVALID_VALUE, "somewhere to put the value");
    *value = type == MAJOR_VERSION ? vgpu_toolkit_major() - 1 : 0;
    return CUFFT_SUCCESS;
}

vgpu_fft_result cufftGetVersion(int *version) {
    CALL();
    FFT_REQUIRE(version, CUFFT_INVALID_VALUE, "somewhere to put the version");
    *version = (vgpu_toolkit_major() - 1) * 1000;
    return CUFFT_SUCCESS;
}
