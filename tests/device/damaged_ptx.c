// Turns any bytes into damage to a sound module, which is then loaded and run. The damage is done
// to whole words, so that most of it gets past the parser to the decoder and the interpreter.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "client.h"

enum { MOST_CHANGES = 6, LONGEST_PIECE = 200 };

// Each parameter that could be a pointer is one, and every other is a small number.
static void launch_with_arrays(test_client *client, uint32_t kernel) {
    uint8_t arguments[4096] = {0};
    uint32_t sizes[TEST_MOST_PARAMETERS], count = client->parameter_count, total = 0;
    memcpy(sizes, client->parameter_sizes, sizeof sizes);
    for (uint32_t i = 0; i < count && sizes[i] <= sizeof arguments - total; i++) {
        uint64_t value = sizes[i] == 8 ? client_allocate(client, MEMORY_DEVICE) : 3;
        memcpy(arguments + total, &value, MIN(sizes[i], sizeof value));
        total += sizes[i];
    }
    vgpu_command launch = {COMMAND_LAUNCH, total,
                           .launch = {kernel, false, {2, 1, 1}, {40, 1, 1}, .shared_bytes = 256}};
    client_send(client, launch, arguments);
    client_send(client, (vgpu_command){.kind = COMMAND_WAIT}, "");
}

// The texture and then the surface that kernels.cu names by their handles.
static void create_textures(test_client *client) {
    const vgpu_texel_format format = {CHANNEL_FLOAT, 4, 1};
    vgpu_command create = {COMMAND_CREATE_TEXTURE, .texture.sampler.filters_texels = true};
    create.texture.image =
        (vgpu_image){client_allocate(client, MEMORY_ARRAY), 16, GEOMETRY_2D, {4, 4, 1}, 2, format};
    create.texture.is_over_array = true;
    client_send(client, create, "");
    create.texture.is_surface = true;
    client_send(client, create, "");
}

static void load_and_run(const char *text, size_t length) {
    static const char ENTRY[] = ".entry ";
    test_client client;
    client_open(&client);
    client.patience = 8;
    create_textures(&client);
    uint32_t module = client_load(&client, text, length);
    const char *at = text, *end = text + length;
    while (module && (at = memmem(at, end - at, ENTRY, strlen(ENTRY)))) {
        char name[256] = "";
        at += strlen(ENTRY);
        for (size_t i = 0; i + 1 < sizeof name && at < end && (isalnum((uint8_t)*at) || *at == '_');
             i++)
            name[i] = *at++;
        uint32_t kernel = client_find_kernel(&client, module, name);
        if (kernel)
            launch_with_arrays(&client, kernel);
    }
    cJSON_Delete(client_close(&client));
}

typedef struct {
    const char *start;
    size_t length;
} piece;

static bool is_in_word(char c) {
    return isalnum((uint8_t)c) || c == '_' || c == '%' || c == '$';
}

// The word or the line at this position, or else its one character.
static piece piece_at(piece text, size_t position, bool whole_line) {
    const char *start = text.start + position, *end = start + 1, *limit = text.start + text.length;
    const bool grows = whole_line || is_in_word(*start);
    while (grows && start > text.start && (whole_line ? start[-1] != '\n' : is_in_word(start[-1])))
        start--;
    while (grows && end < limit && (whole_line ? end[-1] != '\n' : is_in_word(*end)))
        end++;
    return (piece){start, MIN(end - start, LONGEST_PIECE)};
}

static uint32_t take(const uint8_t **bytes, const uint8_t *end, uint32_t choices) {
    uint32_t number = 0;
    for (int i = 0; i < 3 && *bytes < end; i++)
        number = number << 8 | *(*bytes)++;
    return choices ? number % choices : 0;
}

static piece module_numbered(const char *modules, const uint8_t **bytes, const uint8_t *end) {
    uint32_t count = 0;
    for (const char *at = modules; (at = strchr(at, '\f')); at++)
        count++;
    for (uint32_t skipped = take(bytes, end, count); skipped > 0; skipped--)
        modules = strchr(modules, '\f') + 1;
    return (piece){modules, strchr(modules, '\f') - modules};
}

static const char *const ODD_WORDS[] = {"",
                                        "0",
                                        "-1",
                                        "3",
                                        "31",
                                        "64",
                                        "65536",
                                        "2147483647",
                                        "2147483648",
                                        "4294967295",
                                        "68719476736",
                                        "9223372036854775808",
                                        "18446744073709551615",
                                        "_",
                                        "{%r1, %r1}",
                                        "[%rd1]",
                                        "%rd1",
                                        "%r1",
                                        "%p1",
                                        "%tid.x",
                                        "b8",
                                        "b16",
                                        "u64",
                                        "s64",
                                        "b128",
                                        "f64",
                                        "f16x2",
                                        "pred",
                                        "v2.b64",
                                        "v4.b64",
                                        "v8",
                                        "local",
                                        "shared",
                                        "param",
                                        "const"};

void try_ptx(const char *modules, const uint8_t *bytes, size_t size) {
    const uint8_t *end = bytes + size;
    const piece sound = module_numbered(modules, &bytes, end);
    char *text =
        memcpy(malloc(sound.length + MOST_CHANGES * LONGEST_PIECE), sound.start, sound.length);
    size_t length = sound.length;
    for (int change = 0; change < MOST_CHANGES && bytes < end; change++) {
        const uint32_t kind = take(&bytes, end, 4);
        const piece old = piece_at((piece){text, length}, take(&bytes, end, length), kind == 0);
        piece fresh = piece_at(sound, take(&bytes, end, sound.length), kind == 0);
        if (kind >= 2) {
            fresh.start =
                ODD_WORDS[(fresh.start - sound.start) % (sizeof ODD_WORDS / sizeof *ODD_WORDS)];
            fresh.length = strlen(fresh.start);
        }
        size_t at = old.start - text;
        memmove(text + at + fresh.length, text + at + old.length, length - at - old.length);
        memcpy(text + at, fresh.start, fresh.length);
        length += fresh.length - old.length;
    }
    load_and_run(text, length);
    free(text);
}

char *read_modules(void) {
    const char *path = getenv("MODULES");
    FILE *file = path ? fopen(path, "r") : NULL;
    char *modules = NULL;
    size_t capacity = 0;
    if (!file || getdelim(&modules, &capacity, '\0', file) < 0)
        abort();
    fclose(file);
    return modules;
}
