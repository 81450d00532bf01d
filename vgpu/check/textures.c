// Explains the misuse of textures and surfaces, and finds reads of texels that the same kernel has
// written. The other checkers see texels as they see any memory.
#include "check/footprints/visits.h"
#include "check/phrases.h"
#include "check/read_only.h"
#include "check/state.h"
#include "exec/access.h"
#include "exec/textures/objects.h"

static const struct {
    vgpu_finding_kind kind;
    vgpu_severity severity;
    const char *cause;
} MISUSES[] = {
    [MISUSE_NEVER_CREATED] = {FINDING_API, SEVERITY_ERROR,
                              "Pass the kernel the object itself, by value, and check that the "
                              "call which creates it succeeded."},
    [MISUSE_DESTROYED] = {FINDING_API, SEVERITY_ERROR,
                          "Destroy the object only after the last launch that uses it."},
    [MISUSE_OTHER_KIND] = {FINDING_API, SEVERITY_ERROR,
                           "The two have one C++ type, but are different objects. To use an array "
                           "in both ways, create one of each over it."},
    [MISUSE_GEOMETRY] = {FINDING_API, SEVERITY_ERROR,
                         "The fetch must suit the resource: tex1Dfetch for linear memory, tex2D "
                         "for pitched memory, and for an array the function that has its "
                         "dimensions and flags, such as tex1D or tex2DLayered."},
    [MISUSE_INTEGERS_AS_FLOATS] = {FINDING_API, SEVERITY_WARNING,
                                   "Nothing converts them: the result is an integer's bits. Fetch "
                                   "the texels' own type, or set readMode to "
                                   "cudaReadModeNormalizedFloat."},
    [MISUSE_OUTSIDE_SURFACE] = {FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR,
                                "A surface's x is in bytes. Is a guard such as `if (x < width && y "
                                "< height)` missing? cudaBoundaryModeClamp and "
                                "cudaBoundaryModeZero allow such places."},
    [MISUSE_MISALIGNED_SURFACE] = {FINDING_MISALIGNED, SEVERITY_ERROR,
                                   "A surface's x is in bytes, unlike a texture's: multiply the "
                                   "column by the size of an element."},
};

static const struct {
    const char *fetch, *resource;
} GEOMETRY_NAMES[GEOMETRIES] = {
    [GEOMETRY_1D] = {"tex1D", "a 1D array"},
    [GEOMETRY_2D] = {"tex2D", "a 2D array or pitched memory"},
    [GEOMETRY_3D] = {"tex3D", "a 3D array"},
    [GEOMETRY_LAYERED_1D] = {"tex1DLayered", "a layered 1D array"},
    [GEOMETRY_LAYERED_2D] = {"tex2DLayered", "a layered 2D array"},
    [GEOMETRY_CUBEMAP] = {"texCubemap", "a cubemap"},
    [GEOMETRY_LAYERED_CUBEMAP] = {"texCubemapLayered", "a layered cubemap"},
    [GEOMETRY_LINEAR] = {"tex1Dfetch", "linear memory"},
};

static vgpu_phrase outside_phrase(const vgpu_texture_use *use) {
    const vgpu_image *image = &use->object->texture.image;
    const uint32_t row_bytes = image->size[0] * vgpu_texel_bytes(image->format);
    if (use->place[2] < 0 || (uint32_t)use->place[2] >= image->size[2])
        return vgpu_phrase_of("uses slice %d of a surface that has %u", use->place[2],
                              image->size[2]);
    if (use->place[1] < 0 || (uint32_t)use->place[1] >= image->size[1])
        return vgpu_phrase_of("uses row %d of a surface that has %u", use->place[1],
                              image->size[1]);
    return vgpu_phrase_of("uses %u bytes at x = %d of a surface whose rows have %u bytes",
                          use->size, use->place[0], row_bytes);
}

static vgpu_phrase deed_phrase(const vgpu_texture_use *use, vgpu_misuse_kind kind) {
    const char *wanted = use->wants_surface ? "surface" : "texture";
    switch (kind) {
    case MISUSE_NEVER_CREATED:
        return vgpu_phrase_of("uses a %s object that was never created", wanted);
    case MISUSE_DESTROYED:
        return vgpu_phrase_of("uses a %s object that has been destroyed", wanted);
    case MISUSE_OTHER_KIND:
        return vgpu_phrase_of("uses a %s object as a %s",
                              use->wants_surface ? "texture" : "surface", wanted);
    case MISUSE_GEOMETRY:
        return vgpu_phrase_of("calls %s on a texture over %s", GEOMETRY_NAMES[use->geometry].fetch,
                              GEOMETRY_NAMES[use->object->texture.image.geometry].resource);
    case MISUSE_INTEGERS_AS_FLOATS:
        return vgpu_phrase_of("fetches floats from a texture that returns %u-bit integers",
                              8 * use->object->texture.image.format.bytes);
    case MISUSE_OUTSIDE_SURFACE:
        return outside_phrase(use);
    default:
        return vgpu_phrase_of(
            "uses %u bytes of a surface at x = %d, which is not a multiple of that", use->size,
            use->place[0]);
    }
}

void vgpu_on_texture_misuse(const vgpu_texture_use *use, vgpu_misuse_kind kind) {
    vgpu_checks *checks = checks_of(use->warp);
    vgpu_finding_key key = {MISUSES[kind].kind,
                            MISUSES[kind].severity,
                            MISUSES[kind].cause,
                            {vgpu_blamed_place(use->warp, use->lane, use->instruction)}};
    if (kind != MISUSE_NEVER_CREATED)
        key.places[1] =
            kind == MISUSE_DESTROYED ? use->object->destroyed_at : use->object->created_at;
    if (!vgpu_count_repeat(checks, &key, 1))
        vgpu_add_finding(checks, &key, 1, "In %s, %s %s.", vgpu_current_operation(checks)->name,
                         vgpu_lane_phrase(use->warp, use->lane).text, deed_phrase(use, kind).text);
}

// A write by the running launch, as a cell remembers it.
typedef struct {
    uint32_t time, who;
} own_write;

static bool find_own_write(const vgpu_checks *checks, const vgpu_region *region, uint64_t offset,
                           uint32_t size, own_write *found) {
    const uint32_t began = vgpu_current_operation(checks)->began;
    FOR_EACH_LANE (cell, WRITING_CELLS & region->shadow->used_cells) {
        const vgpu_cells *cells = &region->shadow->cells[cell];
        for (uint64_t word = offset / 4; 4 * word < offset + size; word++) {
            *found = (own_write){cells->times[word], cells->who[word]};
            if (found->time < began ||
                !(found->who >> WHO_BYTES_SHIFT & bytes_in_word(offset, size)))
                continue;
            const vgpu_operation_record *writer = vgpu_operation_at(checks, found->time);
            if (writer && writer->began == began)
                return true;
        }
    }
    return false;
}

// The programming guide leaves both undefined, but today's cards keep a surface up to date.
static void report_stale_read(const vgpu_warp *warp, const vgpu_instruction *load, uint32_t lane,
                              const vgpu_region *region, own_write write, bool is_surface) {
    static const char TEXTURE_CAUSE[] =
        "A texture's cache is not kept up to date within a kernel, and no barrier or fence changes "
        "that. Write to a second array, or read the new values in a later launch.";
    static const char SURFACE_CAUSE[] =
        "CUDA does not promise that a surface read sees what the same kernel wrote. Keep the value "
        "in a variable or in shared memory, or read it in a later launch.";
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {
        FINDING_RACE,
        is_surface ? SEVERITY_WARNING : SEVERITY_ERROR,
        is_surface ? SURFACE_CAUSE : TEXTURE_CAUSE,
        {vgpu_blamed_place(warp, lane, load), vgpu_line_of(checks, write.who)->place}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    const uint64_t offset = address_of(warp, load, lane, false) - region->address;
    vgpu_add_finding(
        checks, &key, 1,
        "In %s, %s reads %s through a %s at line %d, after %s of the same launch wrote "
        "it at line %d. It may get the old value.",
        vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
        vgpu_element_phrase(region, (int64_t)offset, load->site->size).text,
        is_surface ? "surface" : "texture", key.places[0].line,
        vgpu_toucher_phrase(checks, write.time, write.who, false).text, key.places[1].line);
}

// Writes that ran in batches reach the cells only when they are asked for, and a worker cannot ask.
static void update_cells(const vgpu_warp *warp, const vgpu_region *region) {
    vgpu_checks *checks = checks_of(warp);
    if (!region || !region->shadow || is_region_read_only(checks, region))
        return;
    if (warp->held)
        vgpu_spoil_batch(warp);
    if (region->shadow->visits)
        vgpu_replay_for_transfer(checks, region, (vgpu_transfer){.end = region->size},
                                 &vgpu_current_operation(checks)->waited);
}

void vgpu_on_texel_load(const vgpu_warp *warp, const vgpu_instruction *load, uint32_t mask,
                        bool is_surface) {
    const vgpu_checks *checks = checks_of(warp);
    const uint32_t began = vgpu_current_operation(checks)->began, size = load->site->size;
    const vgpu_region *region = NULL;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t address = address_of(warp, load, lane, false);
        if (!region || !vgpu_region_holds(region, address, size)) {
            region = vgpu_region_near(gpu_of(warp), address);
            update_cells(warp, region);
        }
        own_write write;
        if (!region || !vgpu_region_holds(region, address, size) || !region->shadow ||
            region->shadow->latest_write < began ||
            !find_own_write(checks, region, address - region->address, size, &write))
            continue;
        // Where nothing orders a surface's two accesses, they are an ordinary race.
        if (!is_surface ||
            vgpu_relation_to(warp, lane, write.time, write.who & WHO_THREAD, false) == ORDERED)
            report_stale_read(warp, load, lane, region, write, is_surface);
    }
}
