#include "commands/commands.h"
#include "commands/options.h"
#include "commands/standalone.h"
#include "support/files.h"
#include "support/output.h"

#include <stdio.h>

int command_build(int argc, char **argv) {
    const char *output = NULL, *device = NULL;
    OWNED_COMMAND_LINE line = {0};
    options_parse(
        &(Usage){.synopsis = "build FILE... [NVCC FLAGS] -o EXE",
                 .about = "Compiles a CUDA program into an executable that runs on its own.\n"
                          "Built for the virtual GPU, it reports the bugs that it meets on "
                          "stderr.\n" STANDALONE_FLAGS_HELP
                          "\nFor example: wb build main.cpp kernels.cu -Iinclude -o program",
                 .options = (const Option[]){{"-o", "EXE", "the executable to write", &output},
                                             DEVICE_OPTION(&device),
                                             {0}},
                 .least = 1,
                 .line = &line,
                 .takes_flags = true},
        argc, argv);
    if (!output)
        return report_failure(&(Failure){"name the executable: wb build FILE -o EXE"});
    Failure failure;
    if (!output_check(output, &OUTPUT_EXECUTABLE, &failure))
        return report_failure(&failure);
    Machine machine;
    OWNED_PROGRAM program = {0};
    int status = standalone_compile(&line, device, 0, &machine, &program);
    if (status != 0)
        return status;
    size_t size;
    const char *built = machine.on_gpu ? program.gpu_exe : program.virtual_exe;
    OWNED char *bytes = file_read(built, SIZE_MAX - 1, &size, &failure);
    if (!bytes || !output_write(output, &OUTPUT_EXECUTABLE, bytes, size, &failure))
        return report_failure(&failure);
    fprintf(stderr, "wb: built %s for the %s%s\n", output, machine.device_name,
            machine.on_gpu ? " (with --device cpu it would report its bugs)" : "");
    return 0;
}
