#include "device/libraries/call.h"

#include "check/counters.h"
#include "device/client.h"
#include "device/peers.h"
#include "device/pointers.h"
#include "protocol/rates.h"

vgpu_library_call vgpu_begin_library_call(vgpu_device *device, vgpu_work *work,
                                          const vgpu_library_advice *advice) {
    vgpu_count_stream(device, work->stream);
    vgpu_begin_work(device, work);
    vgpu_confine_to_gpu(device);
    return (vgpu_library_call){device, work, advice, .can_compute = true,
                               .flops_per_microsecond = VGPU_RATES.library_single_flops};
}

void vgpu_end_library_call(const vgpu_library_call *call, uint64_t flops) {
    vgpu_device *device = call->device;
    vgpu_end_confinement(device);
    if (call->can_compute) {
        vgpu_count_library_call(device->checks, call->loaded_bytes, call->stored_bytes, flops,
                                call->flops_per_microsecond);
        vgpu_lineage_count_call(device, call->loaded_bytes, call->stored_bytes, flops);
    }
    vgpu_end_operation(device->checks);
}

static void reject(vgpu_library_call *call, vgpu_finding_kind kind, const char *name,
                   vgpu_phrase what, const char *cause) {
    vgpu_finding_key key = {
        .kind = kind, .severity = SEVERITY_ERROR, .cause = cause, .places = {call->work->place}};
    vgpu_add_host_finding(call->device, &key, "In %s, %s %s.", call->work->name, name, what.text);
    call->can_compute = false;
}

vgpu_region *vgpu_reach_buffer(vgpu_library_call *call, const char *name, vgpu_range bytes,
                               size_t alignment) {
    vgpu_device *device = call->device;
    vgpu_region *region = vgpu_region_of(device, bytes.address);
    if (!region || !region->bytes) {
        reject(call, FINDING_OUT_OF_BOUNDS, name, vgpu_describe_pointer(device, bytes.address),
               call->advice->wrong_memory);
        if (!region)
            device->fault = cudaErrorIllegalAddress;
    } else if (!vgpu_region_holds(region, bytes.address, bytes.size)) {
        reject(call, FINDING_OUT_OF_BOUNDS, name,
               vgpu_describe_overrun(region, bytes.address, bytes.size), call->advice->overrun);
    } else if (bytes.address % alignment != 0) {
        reject(call, FINDING_MISALIGNED, name, vgpu_describe_pointer(device, bytes.address),
               "A value must start at a multiple of its size. Check the pointer's offset.");
        device->fault = cudaErrorMisalignedAddress;
    }
    return call->can_compute ? region : NULL;
}

void vgpu_observe_buffer(vgpu_library_call *call, vgpu_region *region, vgpu_box box,
                         vgpu_box_size size, vgpu_buffer_use use) {
    vgpu_device *device = call->device;
    const vgpu_range bytes = {box.start, vgpu_box_span(box, size)};
    call->loaded_bytes += use & READ ? vgpu_box_bytes(size) : 0;
    call->stored_bytes += use & WRITTEN ? vgpu_box_bytes(size) : 0;
    if (box.pitch <= size.width)
        size = (vgpu_box_size){bytes.size, 1, 1};
    vgpu_land_overlapping(device, bytes);
    vgpu_claim_box(device, call->work, region, box, size, use & WRITTEN);
    for (uint64_t row = 0; row < size.height; row++) {
        uint64_t offset = vgpu_row_address(box, size, row) - region->address;
        vgpu_range used = {region->address + offset, size.width};
        if (use & READ) {
            vgpu_observe_read(device->checks, region, offset, size.width);
            vgpu_lineage_read(device, region, used);
        }
        if (use & WRITTEN) {
            vgpu_observe_write(device->checks, region, offset, size.width);
            vgpu_lineage_write(device, region, used);
            vgpu_watch_library_write(device->gpu, (vgpu_copy_end){region, used.address}, used.size);
        }
    }
}

void *vgpu_use_buffer(vgpu_library_call *call, const char *name, vgpu_box box, vgpu_box_size size,
                      size_t alignment, vgpu_buffer_use use) {
    vgpu_region *region =
        vgpu_reach_buffer(call, name, (vgpu_range){box.start, vgpu_box_span(box, size)}, alignment);
    if (!region)
        return NULL;
    vgpu_observe_buffer(call, region, box, size, use);
    return vgpu_bytes_in(region, box.start);
}
