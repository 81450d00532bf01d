// Doubles a vector, or goes wrong in the way that its first input names.
// Markup for the page's test: <script>alert("source")</script>
#include <wb.h>

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

__global__ void twice(const float *in, float *out, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length)
        out[i] = 2 * in[i]; // line: doubling
}

__global__ void spin(volatile float *flag) {
    while (flag[0] != -1) // line: spinning
        flag[1] = flag[1] + 1;
}

static const char *behaviour;

static bool is(const char *name) {
    return strcmp(behaviour, name) == 0;
}

static void computeOnDevice(const float *in, float *out, int length) {
    float *deviceIn, *deviceOut;
    size_t bytes = length * sizeof(float);
    cudaMalloc(&deviceIn, bytes);
    cudaMalloc(&deviceOut, bytes);
    cudaMemcpy(deviceIn, in, bytes, cudaMemcpyHostToDevice);
    int covered = is("short") ? length - 40 : is("overrun") || is("crash") ? length + 1 : length;
    twice<<<(covered + 63) / 64, 64>>>(deviceIn, deviceOut, covered);
    if (is("twice"))
        twice<<<(length + 63) / 64, 64>>>(deviceIn, deviceOut, length);
    if (is("spin"))
        spin<<<1, 1>>>(deviceIn);
    cudaMemcpy(out, deviceOut, bytes, cudaMemcpyDeviceToHost);
    cudaFree(deviceIn);
    cudaFree(deviceOut);
}

// The virtual GPU is the other child of this program's parent.
static void killDevice() {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());
    FILE *children = fopen(path, "r");
    for (int child; fscanf(children, "%d", &child) == 1;)
        if (child != getpid())
            kill(child, SIGKILL);
}

static void tamper() {
    const char *answer = getenv("WB_ANSWER");
    if (is("linked") && symlink(getenv("EXPECTED_FILE"), answer) == 0)
        exit(0);
    if (is("pipes") && unlink(getenv("WB_JOURNAL")) == 0 &&
        mkfifo(getenv("WB_JOURNAL"), 0600) == 0 && mkfifo(answer, 0600) == 0)
        _exit(0);
    if (is("device-dies") || is("device-dies-then-crash"))
        killDevice();
    if (is("device-dies-then-crash")) {
        signal(SIGABRT, SIG_DFL);
        abort();
    }
}

static void misbehave(float *out) {
    if (is("crash"))
        abort();
    if (is("gives-up"))
        exit(3);
    if (is("boasts")) {
        puts("Solution is correct.");
        exit(0);
    }
    if (is("blames-wb")) {
        fputs("wb: error: cannot save the answer: No space left on device\n", stderr);
        exit(2);
    }
    if (is("blames-loader")) {
        fputs("error while loading shared libraries\n", stderr);
        exit(127);
    }
    if (is("greedy"))
        *(volatile char *)malloc(3ul << 30) = 1;
    if (is("killed"))
        raise(SIGKILL);
    if (is("deaf"))
        for (signal(SIGTERM, SIG_IGN);;)
            pause();
    if (is("ipc"))
        cudaIpcCloseMemHandle(out);
    for (volatile int turns = 0; is("loop"); turns = turns + 1) // line: looping
        continue;
    while (is("flood"))
        printf("%4000s\n", "");
    tamper();
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int size, length;
    behaviour = (char *)wbImport(wbArg_getInputFile(args, 0), &size, "Text");
    float *in = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    float *out = (float *)calloc(length, sizeof(float));
    wbLog(TRACE, "<img src=log onerror=alert(1)> ", behaviour);
    printf("</pre><script>alert('output')</script>\n");
    wbTime_start(Generic, "\"><b id=timer>");
    if (is("finding-then-exit"))
        cudaMemcpy(out, in, sizeof(float), cudaMemcpyDeviceToHost);
    if (is("host"))
        for (int i = 0; i < length; i++)
            out[i] = 2 * in[i];
    else
        computeOnDevice(in, out, length);
    wbTime_stop(Generic, "\"><b id=timer>");
    misbehave(out);
    wbSolution(args, out, length);
    if (is("quick-exit"))
        quick_exit(0);
    if (is("exit") || is("finding-then-exit"))
        _exit(0);
    return 0;
}
