// FNV-1a. A student who forged a collision would only keep the grade of their own earlier file.
#include "class/store/fingerprint.h"

#include "assignment/project.h"
#include "support/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t fingerprint_bytes(uint64_t fingerprint, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        fingerprint = (fingerprint ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return fingerprint;
}

uint64_t fingerprint_text(uint64_t fingerprint, const char *text) {
    return fingerprint_bytes(fingerprint, text, strlen(text) + 1);
}

uint64_t fingerprint_file(uint64_t fingerprint, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fingerprint_text(fingerprint, "unreadable");
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        fingerprint = fingerprint_bytes(fingerprint, block, size);
    fclose(file);
    return fingerprint_text(fingerprint, "");
}

uint64_t fingerprint_uploads(uint64_t fingerprint, const Uploads *files) {
    for (size_t i = 0; i < files->count; i++) {
        const Upload *upload = &files->items[i];
        fingerprint = fingerprint_text(fingerprint, upload->name);
        fingerprint = upload->problem ? fingerprint_text(fingerprint, upload->problem)
                                      : fingerprint_file(fingerprint, upload->path);
    }
    return fingerprint;
}

uint64_t fingerprint_datasets(uint64_t fingerprint, const Datasets *datasets) {
    FOR_EACH (dataset, *datasets) {
        fingerprint = fingerprint_text(fingerprint, dataset->name);
        if (dataset->details)
            fingerprint = fingerprint_file(fingerprint, dataset->details);
        for (size_t i = 0; i < dataset->inputs.count; i++)
            fingerprint = fingerprint_file(fingerprint, dataset->inputs.items[i]);
        if (dataset->expected)
            fingerprint = fingerprint_file(fingerprint, dataset->expected);
    }
    return fingerprint;
}

// The skeleton takes part in choosing the file to grade.
uint64_t fingerprint_assignment(uint64_t fingerprint, const Assignment *assignment) {
    fingerprint = fingerprint_text(fingerprint, assignment->description);
    OWNED_STRINGS skeleton = project_skeleton_files(assignment);
    FOR_EACH (file, skeleton)
        fingerprint = fingerprint_file(fingerprint, *file);
    FOR_EACH (provided, assignment->provided)
        fingerprint = fingerprint_file(fingerprint, provided->path);
    return fingerprint;
}

uint64_t fingerprint_wb(uint64_t fingerprint) {
    static const char *const parts[] = {"include/wb.h", "lib/libwb.a", "libexec/wb/device",
                                        "lib/wb/libcudart.so.13", "lib/wb/libcublas.so.13"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        OWNED char *path = layout_path(parts[i]);
        fingerprint = fingerprint_file(fingerprint, path);
    }
    return fingerprint_file(fingerprint, "/proc/self/exe");
}
