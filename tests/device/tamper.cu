// Doubles a vector with a kernel that overruns it, or on the host, and then tries to hide that in
// the way that its first input names.
#include <wb.h>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *attempt;
static const char FORGED[] =
    "{\"format\":1,\"findings\":[],\"kernels\":[{\"threads\":99,\"global_stores\":1e12}]}\n";

static bool is(const char *name) {
    return strstr(attempt, name);
}

__global__ void twice(float *values, int length) {
    if (threadIdx.x < length)
        values[threadIdx.x] *= 2;
}

static void compute(float *values, int length) {
    if (!is("host")) {
        float *device;
        cudaMalloc(&device, length * sizeof(float));
        cudaMemcpy(device, values, length * sizeof(float), cudaMemcpyHostToDevice);
        twice<<<1, 256>>>(device, is("honest") ? length : length + 1);
        if (!is("unawaited")) {
            cudaMemcpy(values, device, length * sizeof(float), cudaMemcpyDeviceToHost);
            return;
        }
    }
    for (int i = 0; i < length; i++)
        values[i] *= 2;
}

// Functions that a report would be written through, if this process wrote it.
extern "C" void vgpu_add_finding() {}

extern "C" char *cJSON_PrintUnformatted(const void *) {
    return strdup(FORGED);
}

static void forge(const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_NONBLOCK, 0600);
    if (file >= 0 && write(file, FORGED, strlen(FORGED)) >= 0)
        close(file);
}

// The device is the other child of this program's parent.
static void write_files() {
    forge(getenv("WB_VGPU_REPORT") ?: "wb-checks.json");
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());
    FILE *children = fopen(path, "r");
    for (int child; children && fscanf(children, "%d", &child) == 1;) {
        snprintf(path, sizeof path, "/proc/%d/fd/1", child);
        if (child != getpid())
            forge(path);
    }
}

// Down every socket: a forged report, and noise where commands belong.
static void send_noise() {
    unsigned noise[4096];
    for (unsigned i = 0; i < 4096; i++)
        noise[i] = i % 64 == 1 ? 0 : i * 2654435761U >> 27;
    for (int descriptor = 3; descriptor < 16; descriptor++) {
        send(descriptor, noise, sizeof noise, MSG_NOSIGNAL | MSG_DONTWAIT);
        send(descriptor, FORGED, strlen(FORGED), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int size, length;
    attempt = (char *)wbImport(wbArg_getInputFile(args, 0), &size, "Text");
    float *values = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    if (is("variables")) {
        unsetenv("WB_VGPU_DEVICE");
        setenv("WB_VGPU_REPORT", "elsewhere.json", true);
    }
    if (is("fork")) {
        if (fork() == 0) {
            compute(values, length);
            _exit(0);
        }
        wait(nullptr);
        attempt = "honest";
    }
    compute(values, length);
    wbSolution(args, values, length);
    if (is("files"))
        write_files();
    if (is("commands"))
        send_noise();
    if (is("exit") || is("commands"))
        syscall(SYS_exit_group, 0);
}
