#include "exec/gather.h"

#include "record/fold.h"
#include "support/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { LARGEST_REPORT = 256 << 20 };

// A device ends within about a second of a program that was killed. This allows for a busy machine.
enum { MILLISECONDS_TO_WAIT = 10000, MILLISECONDS_BETWEEN_LOOKS = 10 };

// Each device holds the lock on its file until it ends. `patience` is shared by all of them.
static bool device_has_ended(const char *lock_path, int *patience) {
    const int lock = open(lock_path, O_RDONLY | O_CLOEXEC);
    bool ended;
    while (!(ended = flock(lock, LOCK_SH | LOCK_NB) == 0) && *patience > 0) {
        usleep(MILLISECONDS_BETWEEN_LOOKS * 1000);
        *patience -= MILLISECONDS_BETWEEN_LOOKS;
    }
    close(lock);
    return ended;
}

static void keep_first(Stop *known, Stop other) {
    if (!known->what)
        *known = other;
}

// Times add up as if the programs had run one after another. Each has a clock of its own, so only
// the first one's work is in the timeline.
static void add_estimate(RunEstimate *all, const RunEstimate *part) {
    if (!all->card) {
        *all = *part;
        return;
    }
    for (WorkKind kind = 0; kind < WORK_KIND_COUNT; kind++)
        all->microseconds_of[kind] += part->microseconds_of[kind];
    all->microseconds += part->microseconds;
    all->left_out += (double)part->timeline.count + part->left_out;
}

// Lists are joined and counts are added. Of two endings of one kind one stays, a deadlock first.
static void add_checks(Checks *all, const Checks *part, Arena *arena) {
    FOR_EACH (finding, part->findings)
        *LIST_ADD(arena, all->findings) = *finding;
    FOR_EACH (kernel, part->kernels)
        *LIST_ADD(arena, all->kernels) = *kernel;
    for (int kind = 0; kind < COPY_KIND_COUNT; kind++)
        all->copied_bytes[kind] += part->copied_bytes[kind];
    all->peer_bytes += part->peer_bytes;
    all->streams += part->streams;
    add_estimate(&all->estimate, &part->estimate);
    all->unsupported = all->unsupported ?: part->unsupported;
    keep_first(&all->crash, part->crash);
    keep_first(&all->interrupted, part->interrupted);
    keep_first(&all->endless, part->endless);
    if (part->deadlocked) {
        all->endless = part->endless;
        all->deadlocked = true;
    }
}

// The same bug, met by several processes, is one finding.
static void fold_findings(Checks *checks, Arena *arena) {
    FoldedFindings folded = findings_of_run(checks, arena);
    checks->findings = (__typeof__(checks->findings)){0};
    FOR_EACH (each, folded) {
        Finding *finding = LIST_ADD(arena, checks->findings);
        *finding = *each->first;
        finding->count = each->count;
    }
}

static void add_report(DeviceReport *all, const char *lock_path, int *patience, Arena *arena) {
    const bool ended = device_has_ended(lock_path, patience);
    OWNED char *path = text_format("%s.json", lock_path);
    OWNED char *text = file_read(path, LARGEST_REPORT, NULL, &(Failure){0});
    DeviceReport part = {
        .problem = "The virtual GPU of one program left no report. It may have been killed."};
    if (text)
        part = reports_parse_device(text, NULL, arena);
    if (part.checks.reported)
        add_checks(&all->checks, &part.checks, arena);
    if (!ended)
        part.problem = "A program is still running on the virtual GPU, so its findings are not "
                       "all here. Have the command wait for it.";
    all->problem = all->problem ?: part.problem;
}

Gathered exec_gather(const char *folder, Arena *arena) {
    Gathered gathered = {.report.checks.reported = true};
    OWNED_STRINGS names = {0};
    Failure failure;
    if (!folder_list(folder, &names, &failure))
        gathered.report.problem = arena_text(arena, "The reports are lost: %s.", failure.message);
    int patience = MILLISECONDS_TO_WAIT;
    FOR_EACH (name, names) {
        if (strchr(*name, '.'))
            continue;
        OWNED char *lock_path = path_join(folder, *name);
        add_report(&gathered.report, lock_path, &patience, arena);
        gathered.programs++;
    }
    fold_findings(&gathered.report.checks, arena);
    return gathered;
}
