#include "class/run/marking.h"

#include "bench/leaderboard.h"
#include "class/intake/work.h"
#include "class/run/gpu_queue.h"
#include "class/run/pool.h"
#include "class/run/progress.h"
#include "class/store/fingerprint.h"
#include "class/store/seeds.h"
#include "present/console.h"
#include "present/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

// CPU time for a worker's own part: unpacking, comparing and writing the page.
enum { WORKER_SECONDS = 300, MOST_JOBS = 256 };

static bool is_current(const Marking *marking, const Entry *entry, DeviceChoice device) {
    return entry->has_result && entry->result.provenance.fingerprint == entry->fingerprint &&
           (device == DEVICE_AUTO || entry->result.on_gpu == (device == DEVICE_GPU)) &&
           store_has_page(marking->store, entry->student);
}

const char *marking_wanted_file(const Marking *marking, const Student *student) {
    return student->wanted_file ?: marking->examiner->wanted_file;
}

// A choice of file matters only to those who have such a file.
static uint64_t add_wanted_file(uint64_t fingerprint, const Uploads *files, const char *wanted) {
    for (size_t i = 0; wanted && i < files->count; i++)
        if (upload_is_container(&files->items[i]) ||
            (files->count > 1 && text_ends_with(files->items[i].name, wanted)))
            return fingerprint_text(fingerprint, wanted);
    return fingerprint;
}

void marking_plan(Marking *marking, DeviceChoice device, size_t shard, size_t shards) {
    const Intake *intake = marking->intake;
    const Examiner *examiner = marking->examiner;
    marking->first_datasets = fingerprint_datasets(FINGERPRINT_START, &examiner->datasets);
    uint64_t common =
        fingerprint_wb(fingerprint_assignment(marking->first_datasets, examiner->assignment));
    for (size_t i = shard; i < intake->count; i += shards) {
        const Student *student = &intake->students[i];
        OWNED_UPLOADS files = intake_files(intake, student);
        Entry *entry = LIST_ADD(&marking->arena, marking->entries);
        entry->student = student;
        entry->work = fingerprint_uploads(FINGERPRINT_START, &files);
        OWNED char *own = text_format("%s %" PRIx64, student->key, entry->work);
        entry->fingerprint = add_wanted_file(fingerprint_text(common, own), &files,
                                             marking_wanted_file(marking, student));
        entry->has_result = store_load(marking->store, student, &marking->arena, &entry->result);
        if (!is_current(marking, entry, device))
            *LIST_ADD(&marking->arena, marking->pending) = marking->entries.count - 1;
    }
}

// The first round of data that no page has shown: not the student's own, nor a classmate's that
// went out with an earlier gradebook.
static unsigned fresh_round(const Marking *marking, const Entry *entry) {
    unsigned published = marking->store->manifest.rounds_published;
    unsigned after_own = entry->has_result ? entry->result.provenance.round + 1 : 0;
    return published > after_own ? published : after_own;
}

// NULL where the machine failed.
static Record *test_in_round(const Marking *marking, const Entry *entry, unsigned round,
                             Failure *failure) {
    uint64_t seed;
    if (round > 0 && (!seed_of_round(marking->store->folder, round, &seed, failure) ||
                      !examiner_use_datasets(marking->examiner, round, seed, failure)))
        return NULL;
    OWNED_UPLOADS files = intake_files(marking->intake, entry->student);
    Examiner examiner = *marking->examiner;
    examiner.wanted_file = marking_wanted_file(marking, entry->student);
    return examiner_test(&examiner, &files, failure);
}

// Unchanged work keeps its data, so that a regrade repeats. Other work gets fresh data.
static Record *test_entry(const Marking *marking, const Entry *entry, Provenance *provenance,
                          Failure *failure) {
    const Provenance *earlier = entry->has_result ? &entry->result.provenance : NULL;
    *provenance = (Provenance){.fingerprint = entry->fingerprint, .work = entry->work};
    if (earlier && earlier->work == entry->work) {
        provenance->round = earlier->round;
        provenance->data_was_shown = earlier->data_was_shown;
        return test_in_round(marking, entry, provenance->round, failure);
    }
    // Format 1 cannot tell whether the work changed. The old page's answers can only have helped
    // if the score rises, so only then must it be earned again.
    if (earlier && !earlier->work) {
        Record *record = test_in_round(marking, entry, 0, failure);
        if (!record || !record_has_score(record) || record->score <= entry->result.score)
            return record;
        record_discard(&record);
    }
    provenance->round = fresh_round(marking, entry);
    Record *record = test_in_round(marking, entry, provenance->round, failure);
    provenance->data_was_shown =
        record && earlier && record->solution_exists && record->wants_answer &&
        fingerprint_datasets(FINGERPRINT_START, &marking->examiner->datasets) ==
            marking->first_datasets;
    return record;
}

typedef struct {
    Marking *marking;
    Progress progress;
} Work;

// A program that ignores CUDA's errors turns a broken GPU into a wrong answer.
static bool may_be_gpu_fault(const Record *record) {
    return !record || (record->cases.count > 0 && !status_has_right_answer(record->status));
}

static WorkEnd grade_student(size_t item, int gpu, void *context, Failure *failure) {
    const Marking *marking = ((Work *)context)->marking;
    const Entry *entry = &marking->entries.items[marking->pending.items[item]];
    Examiner *examiner = marking->examiner;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {WORKER_SECONDS}}, NULL);
    if (gpu >= 0) {
        gpu_queue_join(gpu, examiner->workspace, examiner_try_gpu, examiner);
        examiner->plan.run_on_gpu = gpu_queue_run;
    }
    Provenance provenance;
    OWNED_RECORD *record = test_entry(marking, entry, &provenance, failure);
    if (gpu >= 0 && examiner->datasets.count && may_be_gpu_fault(record) &&
        !gpu_queue_works(failure))
        return WORK_LOST_GPU;
    if (!record)
        return WORK_FAILED;

    OWNED_ARENA arena = {0};
    StoredResult result = result_from_record(&arena, record);
    result.provenance = provenance;
    OWNED char *page = page_html(record);
    return store_save(marking->store, entry->student, &result, page, failure) ? WORK_DONE
                                                                              : WORK_STOPS_ALL;
}

static void note_finished(size_t item, const Failure *failure, void *context) {
    Work *work = context;
    Marking *marking = work->marking;
    Entry *entry = &marking->entries.items[marking->pending.items[item]];
    entry->machine_failed =
        failure || !store_load(marking->store, entry->student, &marking->arena, &entry->result) ||
        entry->result.provenance.fingerprint != entry->fingerprint;
    entry->has_result = true;
    if (entry->machine_failed) {
        // An earlier result stays on disk, since it tells which data the student has seen.
        store_remove_page(marking->store, entry->student);
        entry->result = result_without_score(
            &marking->arena, failure ? failure->message : "The result was not saved.");
    }
    progress_step(&work->progress);
}

bool marking_run(Marking *marking, int jobs, Failure *failure) {
    Work work = {marking, progress_start(marking->pending.count)};
    Pool pool = {.count = marking->pending.count,
                 .jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS,
                 .gpus = marking->examiner->machine.gpu_count,
                 .work = grade_student,
                 .finished = note_finished,
                 .context = &work};
    bool done = pool_run(&pool, failure);
    console_progress_clear();
    return done;
}

static bool enter(const Marking *marking, const Student *student, Arena *arena, Entrant *entrant,
                  Failure *failure) {
    const Examiner *examiner = marking->examiner;
    OWNED char *folder = text_format("%s/entrants/%s", examiner->workspace, student->key);
    OWNED_UPLOADS files = intake_files(marking->intake, student);
    OWNED_STAGE stage = {0};
    if (!stage_make(&files, examiner->assignment, folder, &stage, failure))
        return false;
    *entrant = (Entrant){.id = student->id, .name = student->name};
    if (!work_from_stage(&stage, examiner->assignment, marking_wanted_file(marking, student), arena,
                         &entrant->submission, failure))
        return false;
    entrant->submission.precompiled = &examiner->precompiled;
    return true;
}

bool marking_rank(const Marking *marking, Failure *failure) {
    OWNED Entrant *entrants = allocated(calloc(marking->intake->count, sizeof(Entrant)));
    OWNED_ARENA arena = {0};
    size_t count = 0;
    FOR_EACH (entry, marking->entries)
        if (entry->result.status == STATUS_PASSED &&
            !enter(marking, entry->student, &arena, &entrants[count++], failure))
            return false;
    return leaderboard_make(&marking->examiner->plan, entrants, count, marking->store->folder,
                            failure);
}

void marking_free(Marking *marking) {
    arena_free(&marking->arena);
}
