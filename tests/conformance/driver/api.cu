// The driver API with its error codes. Its parts are in headers, since one compile is quicker.
// arch: 90
// cases: contexts memory modules fault
// may find: api out-of-bounds
#include "contexts.cuh"
#include "memory.cuh"
#include "modules.cuh"

int main(int, char **argv) {
    const std::string part = argv[1];
    if (part == "contexts") {
        contexts();
        return 0;
    }
    CUcontext context;
    cuInit(0);
    create_context(&context);
    (part == "memory" ? memory : part == "modules" ? modules : fault)();
    if (part != "fault")
        cuCtxDestroy(context);
}
