#include "class/run/marking.h"

#include "bench/leaderboard.h"
#include "class/intake/choose.h"
#include "class/run/fingerprint.h"
#include "class/run/gpu_queue.h"
#include "class/run/pool.h"
#include "class/run/progress.h"
#include "present/console.h"

#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

// CPU time for a worker's own part: unpacking, comparing and writing the page.
enum { WORKER_SECONDS = 300, MOST_JOBS = 256 };

static bool is_current(const cJSON *result, DeviceChoice device) {
    return result && !json_flag(result, "retry") &&
           (device == DEVICE_AUTO ||
            strcmp(json_text(result, "device"), device == DEVICE_GPU ? "gpu" : "cpu") == 0);
}

// --file matters only to those who have such a file.
static uint64_t add_wanted_file(uint64_t fingerprint, const Uploads *files, const char *wanted) {
    for (size_t i = 0; wanted && i < files->count; i++)
        if (files->items[i].kind == UPLOAD_ARCHIVE ||
            (files->count > 1 && text_ends_with(files->items[i].name, wanted)))
            return fingerprint_text(fingerprint, wanted);
    return fingerprint;
}

void marking_plan(Marking *marking, DeviceChoice device, size_t shard, size_t shards) {
    const Roster *roster = marking->roster;
    const Examiner *examiner = marking->examiner;
    uint64_t common = fingerprint_assignment(fingerprint_wb(FINGERPRINT_START),
                                             examiner->assignment, &examiner->datasets);
    marking->fingerprints = allocated(calloc(roster->count, sizeof(uint64_t)));
    marking->pending = allocated(calloc(roster->count, sizeof(size_t)));
    for (size_t i = shard; i < roster->count; i += shards) {
        const Student *student = &roster->students[i];
        OWNED_UPLOADS files = roster_files(roster, student);
        uint64_t own = fingerprint_uploads(fingerprint_text(common, student->key), &files);
        marking->fingerprints[i] = add_wanted_file(own, &files, examiner->wanted_file);
        OWNED_JSON *result = store_load(marking->store, student, marking->fingerprints[i]);
        if (!is_current(result, device))
            marking->pending[marking->pending_count++] = i;
    }
}

typedef struct {
    const Marking *marking;
    Progress progress;
} Work;

static bool save(const Marking *marking, size_t item, const Record *record, Failure *failure) {
    size_t student = marking->pending[item];
    return store_save(marking->store, &marking->roster->students[student], record,
                      marking->fingerprints[student], failure);
}

// A program that ignores CUDA's errors turns a broken GPU into a wrong answer.
static bool may_be_gpu_fault(const Record *record) {
    return !status_has_right_answer(record->status) && record->cases.count > 0;
}

static WorkEnd grade_student(size_t item, int gpu, void *context, Failure *failure) {
    const Marking *marking = ((Work *)context)->marking;
    Examiner *examiner = marking->examiner;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {WORKER_SECONDS}}, NULL);
    if (gpu >= 0) {
        gpu_queue_join(gpu, examiner->workspace, examiner_try_gpu, examiner);
        examiner->plan.run_on_gpu = gpu_queue_run;
    }
    const Roster *roster = marking->roster;
    OWNED_UPLOADS files = roster_files(roster, &roster->students[marking->pending[item]]);
    OWNED_RECORD *record = examiner_test(examiner, &files);
    if (gpu >= 0 && may_be_gpu_fault(record) && !gpu_queue_works(failure))
        return WORK_LOST_GPU;
    return save(marking, item, record, failure) ? WORK_DONE : WORK_STOPS_ALL;
}

static void note_finished(size_t item, WorkEnd end, void *context) {
    Work *work = context;
    if (end == WORK_DIED) {
        Failure failure; // the gradebook reports a result that is missing
        OWNED_RECORD *record = examiner_own_failure(
            work->marking->examiner, "wb was killed, or crashed, while grading this.");
        save(work->marking, item, record, &failure);
    }
    progress_step(&work->progress);
}

bool marking_run(Marking *marking, int jobs, Failure *failure) {
    Work work = {marking, progress_start(marking->pending_count)};
    Pool pool = {.count = marking->pending_count,
                 .jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS,
                 .gpus = marking->examiner->machine.gpu_count,
                 .work = grade_student,
                 .finished = note_finished,
                 .context = &work};
    bool done = pool_run(&pool, failure);
    console_progress_clear();
    return done;
}

// `paths` keeps the entrant's strings.
static bool enter(const Marking *marking, const Student *student, Strings *paths, Entrant *entrant,
                  Failure *failure) {
    const Examiner *examiner = marking->examiner;
    OWNED char *folder = text_format("%s/entrants/%s", examiner->workspace, student->key);
    OWNED_UPLOADS files = roster_files(marking->roster, student);
    OWNED_STAGE stage = {0};
    if (!stage_make(&files, folder, &stage, failure))
        return false;
    const Upload *program =
        choose_program(&stage, examiner->assignment, examiner->wanted_file, failure);
    if (!program)
        return false;
    strings_add_all(paths, (const char *[]){program->path, program->name, folder, NULL});
    char **kept = paths->items + paths->count - 3;
    *entrant = (Entrant){
        student->id, student->name, {.file = kept[0], .shown_name = kept[1], .root = kept[2]}};
    return true;
}

bool marking_rank(const Marking *marking, Failure *failure) {
    OWNED Entrant *entrants = allocated(calloc(marking->roster->count, sizeof(Entrant)));
    OWNED_STRINGS paths = {0};
    size_t count = 0;
    for (size_t i = 0; i < marking->roster->count; i++) {
        const Student *student = &marking->roster->students[i];
        OWNED_JSON *result = store_load(marking->store, student, marking->fingerprints[i]);
        if (status_named(json_text(result, "status")) == STATUS_PASSED &&
            !enter(marking, student, &paths, &entrants[count++], failure))
            return false;
    }
    return leaderboard_make(&marking->examiner->plan, entrants, count, marking->store->folder,
                            failure);
}

void marking_free(Marking *marking) {
    free(marking->fingerprints);
    free(marking->pending);
}
