#include "judge/virtual_gpu.h"

#include <string.h>

void virtual_gpu_prepare(const Machine *machine, const vgpu_profile *profile, int gpus, int threads,
                         Strings *companion, Strings *environment) {
    strings_add(companion, "%s/" DEVICE_PROGRAM, machine->tree);
    strings_add(companion, "--capability=%d", vgpu_capability(profile));
    strings_add(companion, "--gpus=%d", gpus);
    strings_add(companion, "--threads=%d", threads);
    OWNED char *curand = machine_library(machine, CURAND_LIBRARY);
    if (curand)
        strings_add(environment, "WB_VGPU_CURAND=%s", curand);
    strings_add_all(environment, (const char *[]){"WB_VGPU_DEVICE=1", "WB_VGPU_QUIET=1", NULL});
}

DeviceReport virtual_gpu_report(const SandboxResult *run, const Sources *sources, Arena *arena) {
    const SandboxCompanionResult *device = &run->companion;
    if (!device->succeeded) {
        const char *said = device->err.text ?: "";
        return (DeviceReport){.problem =
                                  arena_text(arena, "The virtual GPU failed.%s%.*s",
                                             *said ? " " : "", (int)strcspn(said, "\n"), said),
                              .device_failed = true};
    }
    if (device->out.size == 0)
        return (DeviceReport){.problem = "The program never reached the virtual GPU."};
    return reports_parse_device(device->out.text, sources, arena);
}
