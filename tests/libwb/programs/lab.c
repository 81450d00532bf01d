// A course program that does what LAB names, for tests that watch it from outside.
#include <dlfcn.h>
#include <pthread.h>
#include <wb.h>

static int add(wbArg_t args) {
    int length;
    wbTime_start(Generic, "Importing");
    float *a = wbImport(wbArg_getInputFile(args, 0), &length);
    float *b = wbImport(wbArg_getInputFile(args, 1), &length);
    wbTime_stop(Generic, "Importing");
    wbLog(TRACE, "The length is ", length);
    for (int i = 0; i < length; i++)
        a[i] += b[i];
    wbSolution(args, a, length);
    return 0;
}

static int copy_image(wbArg_t args) {
    wbImage_t image = wbImport(wbArg_getInputFile(args, 0));
    wbSolution(args, wbImage_new(wbImage_getWidth(image), wbImage_getHeight(image),
                                 wbImage_getChannels(image), wbImage_getData(image)));
    return 0;
}

static int fail(wbArg_t args) {
    return add(args) + 3;
}

static int crash(wbArg_t args) {
    add(args);
    abort();
}

// As the stream labs do, which copy whole segments into a shorter array.
static int overrun(wbArg_t args) {
    static volatile size_t segment = 4096;
    float *answer = malloc(2048);
    memset(answer, 0x7F, segment);
    answer[0] = 4, answer[1] = 6;
    wbSolution(args, answer, 2);
    abort();
}

static int print_and_crash(wbArg_t args) {
    (void)args;
    puts("got here");
    abort();
}

static int nest(wbArg_t args) {
    (void)args;
    wbTime_stop(Generic, "outer");
    wbTime_start(Generic, "outer");
    wbTime_start(IO, "same");
    wbTime_start(IO, "same");
    wbTime_stop(Copy, "same");
    wbTime_stop(IO, "typo");
    wbTime_stop(IO, "same");
    wbTime_start(Driver, "any");
    wbTime_stop(Generic, "outer");
    wbTime_stop(Driver);
    wbTime_start(CopyAsync, "last");
    return 0;
}

static int log_bytes(wbArg_t args) {
    for (int i = 0; i < wbArg_getInputCount(args); i++) {
        int length;
        char *bytes = wbImport(wbArg_getInputFile(args, i), &length, "Text");
        wbLog(ERROR, bytes, (char)0);
    }
    return 0;
}

static void *work(void *name) {
    wbTime_start(Generic, (char *)name);
    for (int i = 0; i < 500; i++) {
        wbTime_start(Compute, "step");
        wbLog(TRACE, (char *)name, " ", i);
        wbTime_stop(Compute, "step");
    }
    return NULL;
}

static int threads(wbArg_t args) {
    (void)args;
    char *names[] = {"a", "b", "c", "d"};
    pthread_t workers[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&workers[i], NULL, work, names[i]);
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i], NULL);
        wbTime_stop(Generic, names[i]);
    }
    return 0;
}

// Loads fake_driver.c part-way, as the CUDA runtime loads the real one at its first call.
static int device(wbArg_t args) {
    wbTime_start(GPU, "before CUDA");
    wbTime_stop(GPU, "before CUDA");
    int *pending = dlsym(dlopen(wbArg_getInputFile(args, 0), RTLD_NOW), "pending_milliseconds");
    wbTime_start(Generic, "not waiting");
    *pending = 100;
    wbTime_stop(Generic, "not waiting");
    wbTime_start(Compute, "waiting");
    int left_at_start = *pending;
    *pending = 100;
    wbTime_stop(Compute, "waiting");
    return left_at_start;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(wbArg_t args);
    } labs[] = {{"add", add},         {"image", copy_image},
                {"fail", fail},       {"crash", crash},
                {"overrun", overrun}, {"nest", nest},
                {"bytes", log_bytes}, {"threads", threads},
                {"device", device},   {"print", print_and_crash}};
    const char *name = getenv("LAB");
    for (size_t i = 0; name && i < sizeof labs / sizeof *labs; i++)
        if (strcmp(name, labs[i].name) == 0)
            return labs[i].run(wbArg_read(argc, argv));
    return 99;
}
