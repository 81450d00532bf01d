#include "class/store/seeds.h"

#include "support/files.h"
#include "support/json.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

bool seed_draw(uint64_t *seed, Failure *failure) {
    return getrandom(seed, sizeof *seed, 0) == sizeof *seed ||
           fail(failure, "cannot draw a seed: %m");
}

// The first process to get there wins. NFS has only link() for that, and FAT only renameat2().
static bool put_in_place(const char *draft, const char *path) {
    return link(draft, path) == 0 || errno == EEXIST ||
           renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 || errno == EEXIST;
}

static bool write_new_seed(const char *path, Failure *failure) {
    uint64_t seed, draft_number; // not the process id, which two nodes may share
    OWNED char *folder = path_folder(path);
    if (!seed_draw(&seed, failure) || !seed_draw(&draft_number, failure) ||
        !folder_make(folder, failure))
        return false;
    // As text, since JSON readers round large numbers. Every result rests on it, hence O_SYNC.
    OWNED char *text = text_format("{\"format\": 1, \"seed\": \"%" PRIu64 "\"}\n", seed);
    OWNED char *draft = text_format("%s.%" PRIu64 ".part", path, draft_number);
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_SYNC | O_CLOEXEC, 0600);
    bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    written = (written && close(file) == 0 && put_in_place(draft, path)) ||
              fail(failure, "cannot write %s: %m", path);
    unlink(draft);
    return written;
}

static bool read_seed(const char *path, uint64_t *seed, Failure *failure) {
    if (!is_file(path) && !write_new_seed(path, failure))
        return false;
    OWNED_JSON *document = json_read(path, failure);
    if (!document)
        return false;
    if (json_number(document, "format") > 1)
        return fail(failure, "%s was written by a later release of wb", path);
    const char *digits = json_text(document, "seed");
    char *end;
    *seed = strtoull(digits, &end, 10);
    return (isdigit((unsigned char)*digits) && !*end) ||
           fail(failure, "%s has no seed: delete it to grade everyone on new data", path);
}

bool seed_of_round(const char *folder, unsigned round, uint64_t *seed, Failure *failure) {
    OWNED char *first = path_join(folder, "seed.json");
    OWNED char *later = text_format("%s/seeds/%u.json", folder, round);
    uint64_t offset = 0;
    if (!read_seed(first, seed, failure) || (round > 0 && !read_seed(later, &offset, failure)))
        return false;
    *seed += offset; // so that a new seed.json renews every round
    return true;
}
