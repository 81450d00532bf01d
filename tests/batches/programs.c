// The host's part of a random program, which talks to a device in its own process.
#include "programs.h"

#include <inttypes.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "device/pointers.h"

enum { STREAMS = 3 };

typedef struct {
    uint64_t random;
    vgpu_device *device;
    FILE *log;
    vgpu_reply reply;
    uint64_t guards; // a hash of the changes of protection
    uint32_t file, kernels[KERNELS];
    uint64_t arrays[ARRAYS], streams[STREAMS];
    uint32_t stream_count;
    bool is_managed;
    int line;
} host;

static void receive(void *context, const vgpu_notice *notice, const void *payload) {
    host *h = context;
    if (notice->kind == NOTICE_REPLY) {
        h->reply = notice->reply;
        fprintf(h->log, "reply %u %" PRIx64 ", guards %" PRIx64 "\n", h->reply.status,
                h->reply.values[0], h->guards);
    } else if (notice->kind == NOTICE_PROTECT) {
        // The order in which different arrays are guarded makes no difference to a program.
        const vgpu_range pages = notice->protect.pages;
        h->guards += pages.address * (pages.size + notice->protect.protection + 1);
    } else {
        for (const char *c = payload; c < (const char *)payload + notice->payload_size; c++)
            fputc(*c ? *c : '\n', h->log);
    }
}

// It lets the other threads have blocks, however few cores there are.
static bool carry_on(void *context, const vgpu_launch *launch, double seconds) {
    (void)context, (void)launch, (void)seconds;
    sched_yield();
    return true;
}

static uint64_t send(host *h, vgpu_command command, const void *payload) {
    if (h->file)
        command.at = (vgpu_host_line){h->file, 1000 + h->line++};
    vgpu_execute(h->device, &command, payload);
    return h->reply.values[0];
}

static uint32_t below(host *h, uint32_t bound) {
    return random_below(&h->random, bound);
}

static uint8_t *bytes_of(const host *h, uint64_t array) {
    return vgpu_bytes_in(vgpu_region_of(h->device, array), array);
}

static void fill(host *h, uint64_t stream, uint64_t start, uint64_t size) {
    send(h,
         (vgpu_command){COMMAND_FILL, .stream = stream,
                        .copy = {{start, size, 1}, .size = {size, 1, 1}, .asynchronous = 1, 3}},
         "");
}

// One array in eight is left partly unwritten.
static void allocate_arrays(host *h) {
    for (int i = 0; i < ARRAYS; i++) {
        const vgpu_memory_kind kind = h->is_managed && i % 2 ? MEMORY_MANAGED : MEMORY_DEVICE;
        h->arrays[i] =
            send(h, (vgpu_command){COMMAND_ALLOCATE, .memory = {kind, .size = ARRAY_BYTES}}, "");
        fill(h, 0, h->arrays[i], below(h, 8) ? ARRAY_BYTES : 1000);
        send(h, (vgpu_command){.kind = COMMAND_WAIT}, "");
        uint8_t *bytes = bytes_of(h, h->arrays[i]);
        for (int byte = 0; byte < ARRAY_BYTES; byte += 4)
            bytes[byte] = below(h, 256);
    }
}

static void load_kernels(host *h) {
    char *ptx = random_kernels(&h->random);
    const uint32_t module =
        send(h, (vgpu_command){COMMAND_LOAD_MODULE, .payload_size = strlen(ptx)}, ptx);
    for (int i = 0; i < KERNELS; i++) {
        const char name[] = {'k', (char)('0' + i), '\0'};
        h->kernels[i] = send(
            h, (vgpu_command){COMMAND_FIND_KERNEL, sizeof name, .lookup.module = module}, name);
    }
    free(ptx);
}

// Streams often work on different halves of the same arrays.
static uint64_t part_of_array(host *h, uint32_t array, uint32_t stream) {
    return h->arrays[array % ARRAYS] + (below(h, 4) ? stream % 2 * ARRAY_BYTES / 2 : 0);
}

static void launch(host *h, uint32_t stream) {
    static const uint32_t THREADS[] = {32, 33, 64, 64, 70, 80, 96, 128, 320};
    const uint32_t threads = THREADS[below(h, COUNT_OF(THREADS))], first = below(h, ARRAYS);
    const uint32_t blocks = 3 + below(h, MIN(MOST_BLOCKS, MOST_THREADS / threads) - 2);
    const uint32_t kernel = h->kernels[below(h, KERNELS)];
    struct __attribute__((packed)) {
        uint64_t arrays[3];
        uint32_t count;
    } arguments = {.count = blocks * threads - below(h, 40)};
    for (uint32_t i = 0; i < 3; i++)
        arguments.arrays[i] = part_of_array(h, below(h, 40) ? first + i : first, stream);
    for (uint32_t repeats = below(h, 6) ? 1 : 4; repeats; repeats--)
        send(h,
             (vgpu_command){COMMAND_LAUNCH, sizeof arguments, .stream = h->streams[stream],
                            .launch = {kernel, .grid = {blocks, 1, 1}, .block = {threads, 1, 1}}},
             &arguments);
}

static void copy_or_fill(host *h, uint32_t stream) {
    const uint32_t array = below(h, ARRAYS);
    const uint64_t offset = below(h, 3000), size = 1 + below(h, 1000);
    const uint64_t to = part_of_array(h, array, stream) + offset;
    const uint64_t from = part_of_array(h, array + 1, stream) + offset;
    if (below(h, 2))
        fill(h, h->streams[stream], to, size);
    else
        send(h,
             (vgpu_command){COMMAND_COPY, .stream = h->streams[stream],
                            .copy = {{to, size, 1},
                                     {from, size, 1},
                                     {size, 1, 1},
                                     cudaMemcpyDefault,
                                     .asynchronous = 1}},
             "");
}

static void touch_managed_memory(host *h) {
    const vgpu_range bytes = {h->arrays[1] + 4UL * below(h, 1500), 4};
    const vgpu_command access = {COMMAND_HOST_ACCESS, .access = {bytes, .writes = below(h, 2)}};
    send(h, access, "");
    send(h, (vgpu_command){COMMAND_HOST_ACCESSED, .access = access.access}, "");
}

static void make_calls(host *h) {
    for (uint32_t calls = 3 + below(h, 8); calls; calls--) {
        const uint32_t choice = below(h, 12), stream = below(h, h->stream_count);
        if (choice < 6)
            launch(h, stream);
        else if (choice < 9)
            copy_or_fill(h, stream);
        else if (choice < 11 && h->is_managed)
            touch_managed_memory(h);
        else
            send(h,
                 (vgpu_command){COMMAND_WAIT, .stream = h->streams[stream],
                                .wait.target = WAIT_STREAM},
                 "");
    }
    send(h, (vgpu_command){.kind = COMMAND_WAIT}, "");
}

// The lineage in the report then says which launches made that array.
static void read_back(host *h) {
    const vgpu_box_size size = {ARRAY_BYTES, 1, 1};
    const vgpu_box to = {1 << 28, ARRAY_BYTES, 1}, from = {h->arrays[0], ARRAY_BYTES, 1};
    send(
        h,
        (vgpu_command){COMMAND_COPY, .copy = {to, from, size, .direction = cudaMemcpyDeviceToHost}},
        "");
    send(h, (vgpu_command){COMMAND_STAGED_BYTES, .staged.size = ARRAY_BYTES}, "");
    for (int i = 0; i < ARRAYS; i++) {
        const uint64_t *words = (const uint64_t *)bytes_of(h, h->arrays[i]);
        uint64_t hash = 0;
        for (size_t word = 0; word < ARRAY_BYTES / sizeof *words; word++)
            hash = (hash ^ hash >> 29 ^ words[word]) * 0x9E3779B97F4A7C15;
        fprintf(h->log, "array %d: %" PRIx64 "\n", i, hash);
    }
}

static void run(host *h) {
    const vgpu_range window = {1ULL << 40, 16 << 20};
    send(h, (vgpu_command){COMMAND_HELLO, .hello = {VGPU_PROTOCOL_VERSION, 13, window}}, "");
    h->file = send(h, (vgpu_command){COMMAND_TEXT, .payload_size = sizeof "test.cu"}, "test.cu");
    h->is_managed = below(h, 3) == 0;
    h->stream_count = below(h, 2) ? 1 : STREAMS;
    for (uint32_t i = 1; i < h->stream_count; i++)
        h->streams[i] = send(
            h,
            (vgpu_command){COMMAND_CREATE_HANDLE, .handle = {HANDLE_STREAM, .flags = below(h, 2)}},
            "");
    load_kernels(h);
    allocate_arrays(h);
    make_calls(h);
    read_back(h);
    vgpu_finish_device(h->device);
}

static void add_report(const host *h, transcript *result) {
    cJSON *report = vgpu_device_report(h->device);
    char *text = cJSON_Print(report);
    fprintf(h->log, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(report);
    for (const vgpu_finding *f = vgpu_first_finding(h->device->checks); f; f = f->next) {
        result->has_finding |= f->key.kind != FINDING_LEAK;
        result->has_race |= f->key.kind == FINDING_RACE;
    }
}

transcript run_program(uint64_t seed, uint32_t threads, uint32_t sharers) {
    const _Atomic uint32_t jobs = sharers;
    transcript result = {0};
    host h = {.random = seed * 0x9E3779B97F4A7C15,
              .log = open_memstream(&result.text, &result.length)};
    const vgpu_shared_file file = {memfd_create("test", MFD_ALLOW_SEALING), 0};
    if (!vgpu_prepare_shared_file(file.descriptor))
        abort();
    h.device = vgpu_create_device(&(vgpu_options){.traces_lineage = seed % 3 == 0}, file,
                                  (vgpu_port){&h, receive, carry_on});
    vgpu_batches *devices_own = h.device->gpu->batches;
    vgpu_batches *eager =
        vgpu_create_batches((vgpu_batch_options){threads ?: 1, &jobs, .is_eager = true});
    h.device->gpu->batches = threads ? eager : NULL;
    run(&h);
    add_report(&h, &result);
    result.totals = vgpu_total_of_batches(eager);
    h.device->gpu->batches = devices_own;
    vgpu_destroy_device(h.device);
    vgpu_destroy_batches(eager);
    close(file.descriptor);
    fclose(h.log);
    return result;
}
