#include "support/output.h"

#include "compile/language.h"
#include "support/files.h"
#include "support/json.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_PAGE = 256 << 20 };

// A shared library has the same ELF type as most programs, but names no loader.
static bool is_executable(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ElfW(Ehdr) header = {0};
    bool is_elf = read(file, &header, sizeof header) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    bool is_program = is_elf && header.e_type == ET_EXEC;
    for (size_t i = 0; is_elf && !is_program && i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment)
            break;
        is_program = segment.p_type == PT_INTERP;
    }
    close(file);
    return is_program;
}

// All text on a page is escaped, so this markup can only be its own footer.
static bool is_page(const char *path) {
    OWNED char *text = file_read(path, LARGEST_PAGE, NULL, &(Failure){0});
    return text && text_starts_with(text, "<!DOCTYPE html>") && strstr(text, "\n<footer>wb ") &&
           text_ends_with(text, "</footer>\n</main>\n</body>\n</html>\n");
}

static bool is_report(const char *path) {
    OWNED_JSON *json = json_read(path, &(Failure){0});
    return cJSON_IsNumber(json_get(json, "format")) && cJSON_IsArray(json_get(json, "findings")) &&
           cJSON_IsArray(json_get(json, "kernels"));
}

const OutputKind OUTPUT_EXECUTABLE = {"an executable", is_executable, .executable = true};
const OutputKind OUTPUT_PAGE = {"a page that wb wrote", is_page, .executable = false};
const OutputKind OUTPUT_REPORT = {"a report that wb wrote", is_report, .executable = false};

// Our stdout or stderr if `path` names it, as /dev/stdout does, or else NULL. The shell may have
// sent it to a file, which then holds what was printed so far.
static FILE *find_own_stream(const char *path) {
    FILE *const streams[] = {stdout, stderr};
    struct stat named, opened;
    if (lstat(path, &named) != 0 || !S_ISLNK(named.st_mode) || stat(path, &named) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (fstat(fileno(streams[i]), &opened) == 0 && opened.st_dev == named.st_dev &&
            opened.st_ino == named.st_ino)
            return streams[i];
    return NULL;
}

bool output_check(const char *path, const OutputKind *kind, Failure *failure) {
    OWNED char *target = realpath(path, NULL);
    if (language_is_code(path) || (target && language_is_code(target)))
        return fail(failure, "%s is source code, which is never overwritten", path);
    struct stat facts;
    if (stat(path, &facts) != 0) {
        OWNED char *folder = path_folder(path);
        return is_folder(folder) ||
               fail(failure, "cannot write %s: there is no folder %s", path, folder);
    }
    if (S_ISDIR(facts.st_mode))
        return fail(failure, "%s is a folder: name a file to write", path);
    if (!S_ISREG(facts.st_mode) || facts.st_size == 0 || find_own_stream(path) ||
        kind->recognise(path))
        return true;
    return fail(failure,
                "%s exists and is not %s, so it is never overwritten. Name another file, or "
                "delete this one.",
                path, kind->description);
}

// Those who may read it may run it. An earlier build's executable is left as it is.
static bool make_runnable(const char *path, Failure *failure) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || (facts.st_mode & S_IXUSR))
        return true;
    mode_t readers = facts.st_mode & (S_IRUSR | S_IRGRP | S_IROTH);
    return chmod(path, (facts.st_mode & ALLPERMS) | readers >> 2) == 0 ||
           fail(failure, "cannot make %s executable: %m", path);
}

bool output_write(const char *path, const OutputKind *kind, const void *bytes, size_t size,
                  Failure *failure) {
    if (!output_check(path, kind, failure))
        return false;
    FILE *stream = find_own_stream(path);
    if (stream)
        return fwrite(bytes, 1, size, stream) == size || fail(failure, "cannot write %s: %m", path);
    return file_write(path, bytes, size, failure) &&
           (!kind->executable || make_runnable(path, failure));
}
