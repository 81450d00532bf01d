// The driver API with its error codes. Its parts are in headers, since one compile is quicker.
// arch: 90
// cases: contexts memory modules graphs fault
// may find: api out-of-bounds
#include "contexts.cuh"
#include "graphs.cuh"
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
    if (part == "memory")
        memory();
    else if (part == "modules")
        modules();
    else if (part == "graphs")
        graphs();
    else
        fault();
    if (part != "fault")
        cuCtxDestroy(context);
}
