#include "class/run/gpu_queue.h"

#include "support/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { TRIES = 4 };

// The lock file's one byte. It is set before a run, so that a killed worker leaves it set.
enum { IN_DOUBT = '?', SOUND = '.' };

static struct {
    int lock;
    GpuCheck *check;
    void *context;
    bool failed;
    Failure failure;
} queue;

// Slurm or the instructor may have named the GPUs that are ours.
static void show_only(int gpu) {
    const char *ours = getenv("CUDA_VISIBLE_DEVICES");
    for (int i = 0; ours && i < gpu; i++)
        ours += strcspn(ours, ",") + (strchr(ours, ',') != NULL);
    OWNED char *one =
        ours ? text_format("%.*s", (int)strcspn(ours, ","), ours) : text_format("%d", gpu);
    setenv("CUDA_VISIBLE_DEVICES", one, 1);
}

void gpu_queue_join(int gpu, const char *folder, GpuCheck *check, void *context) {
    OWNED char *path = text_format("%s/gpu-%d", folder, gpu);
    show_only(gpu);
    queue.lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    queue.check = check;
    queue.context = context;
}

static bool mark(char state) {
    return pwrite(queue.lock, &state, 1, 0) == 1;
}

static bool take_turn(bool always_check) {
    char state = SOUND;
    if (flock(queue.lock, LOCK_EX) != 0 || pread(queue.lock, &state, 1, 0) < 0 || !mark(IN_DOUBT))
        queue.failed = !fail(&queue.failure, "cannot queue for the GPU: %m");
    if (state == SOUND && !always_check)
        return !queue.failed;
    for (int tries = 1; !queue.failed && !queue.check(queue.context, &queue.failure); tries++) {
        queue.failed = tries == TRIES;
        sleep(queue.failed ? 0 : 1);
    }
    return !queue.failed;
}

static void end_turn(bool went_well) {
    if (went_well)
        mark(SOUND);
    flock(queue.lock, LOCK_UN);
}

SandboxResult gpu_queue_run(const SandboxJob *job) {
    SandboxResult result = {.end = SANDBOX_FAILED, .failure = "the GPU does not work"};
    if (take_turn(false)) {
        result = sandbox_run(job);
    } else {
        result.out.text = text_copy("");
        result.err.text = text_copy("");
    }
    end_turn(result.end == SANDBOX_EXITED && result.code == 0);
    return result;
}

bool gpu_queue_works(Failure *failure) {
    end_turn(take_turn(true));
    if (queue.failed)
        *failure = queue.failure;
    return !queue.failed;
}
