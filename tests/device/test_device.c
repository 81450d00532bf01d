// Devices inside one process, under ASan and UBSan.
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "client.h"
#include "protocol/status.h"

enum { LAUNCHES = 200, SCRIPTS = 200, SCRIPT_BYTES = 1500, DAMAGED_MODULES = 400 };

typedef struct {
    test_client client;
    uint32_t threads;
    uint64_t array;
    uint32_t last_element;
} user;

// Stores to the very end of the array, and so past it if there are enough threads.
static void *store_repeatedly(void *context) {
    user *u = context;
    uint32_t module = client_load(&u->client, TEST_PTX, strlen(TEST_PTX));
    uint32_t kernel = client_find_kernel(&u->client, module, "store");
    u->array = client_allocate(&u->client, MEMORY_DEVICE);
    uint64_t to = u->array + TEST_ARRAY_BYTES - 32 * sizeof(int), last = to + 31 * sizeof(int);
    u->client.patience = 100 * LAUNCHES;
    for (int i = 0; i < LAUNCHES; i++) {
        vgpu_command launch = {COMMAND_LAUNCH, sizeof to,
                               .launch = {kernel, .grid = {1, 1, 1}, .block = {u->threads, 1, 1}}};
        client_send(&u->client, launch, &to);
        client_send(&u->client, (vgpu_command){.kind = COMMAND_WAIT}, "");
    }
    vgpu_command copy = {
        COMMAND_COPY,
        .copy = {{1 << 28, 4, 1}, {last, 4, 1}, {4, 1, 1}, .direction = cudaMemcpyDeviceToHost}};
    client_send(&u->client, copy, "");
    client_send(&u->client, (vgpu_command){COMMAND_STAGED_BYTES, .staged.size = 4}, "");
    memcpy(&u->last_element, u->client.area->staging[0], 4);
    return NULL;
}

static double number_in_first(const cJSON *report, const char *list, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(cJSON_GetObjectItem(report, list)->child, key));
}

static void two_devices_share_nothing(void **state) {
    (void)state;
    user users[] = {{.threads = 32}, {.threads = 33}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        client_open(&users[i].client);
        pthread_create(&threads[i], NULL, store_repeatedly, &users[i]);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        cJSON *report = client_close(&users[i].client);
        assert_int_equal(users[i].array, users[0].array);
        assert_int_equal(users[i].last_element, 31);
        assert_int_equal(number_in_first(report, "kernels", "threads"),
                         LAUNCHES * users[i].threads);
        assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(report, "findings")), i);
        if (i == 1)
            assert_int_equal(number_in_first(report, "findings", "count"), LAUNCHES);
        cJSON_Delete(report);
    }
}

static void a_damaged_command_gets_an_error(void **state) {
    (void)state;
    const vgpu_command damaged[] = {
        {.kind = COMMAND_KINDS},
        {.kind = COMMAND_HELLO},
        {COMMAND_LAUNCH, .launch.kernel = 7},
        {COMMAND_STAGED_BYTES, .staged.size = 4},
        {COMMAND_FIND_KERNEL, .lookup.module = 1},
        {COMMAND_ALLOCATE, .memory.kind = MEMORY_KINDS},
        {.kind = COMMAND_HOST_FUNCTION_DONE},
        // A race that a client added could take the place of one that the device found.
        {COMMAND_FINDING, .finding = {FINDING_RACE, .cause = 1}},
    };
    test_client client;
    client_open(&client);
    client_send(&client, (vgpu_command){COMMAND_TEXT, .payload_size = 1}, "a");
    for (size_t i = 0; i < sizeof damaged / sizeof *damaged; i++)
        assert_int_equal(client_send(&client, damaged[i], "").status, cudaErrorUnknown);
    vgpu_command sound = {COMMAND_FINDING, .finding = {FINDING_API, .cause = 1}};
    assert_int_equal(client_send(&client, sound, "").status, cudaSuccess);
    cJSON *report = client_close(&client);
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(report, "findings")), 1);
    cJSON_Delete(report);
}

static void a_kernel_without_a_loop_can_be_interrupted(void **state) {
    (void)state;
    static const char PTX[] = ".version 8.0\n.target sm_75\n.address_size 64\n"
                              ".func twice(.param .u32 depth) {\n"
                              "  .reg .pred %p; .reg .b32 %r; .param .u32 less;\n"
                              "  ld.param.u32 %r, [depth]; setp.eq.u32 %p, %r, 0; @%p ret;\n"
                              "  sub.u32 %r, %r, 1; st.param.u32 [less], %r;\n"
                              "  call twice, (less); call twice, (less); ret;\n}\n"
                              ".entry recurse() {\n"
                              "  .param .u32 depth; st.param.u32 [depth], 60;\n"
                              "  call twice, (depth); ret;\n}\n";
    test_client client;
    client_open(&client);
    uint32_t kernel =
        client_find_kernel(&client, client_load(&client, PTX, strlen(PTX)), "recurse");
    client_send(&client,
                (vgpu_command){COMMAND_LAUNCH, .launch = {kernel, false, {1, 1, 1}, {1, 1, 1}}},
                "");
    cJSON *report = client_close(&client);
    assert_non_null(cJSON_GetObjectItem(report, "endless"));
    cJSON_Delete(report);
}

static void a_negative_precision_counts_as_none(void **state) {
    (void)state;
    static const char PTX[] =
        ".version 8.0\n.target sm_75\n.address_size 64\n"
        ".extern .func (.param .b32 count) vprintf(.param .b64 text, .param .b64 list);\n"
        ".global .b8 format[10] = {37, 46, 42, 102, 32, 37, 46, 42, 102};\n" // %.*f %.*f
        ".global .u64 values[4] = {0xffffffff, 0x3ff8000000000000, 2, 0x3ff8000000000000};\n"
        ".entry print() {\n"
        "  .reg .b64 %rd; .param .b64 text; .param .b64 list; .param .b32 count;\n"
        "  cvta.global.u64 %rd, format; st.param.b64 [text], %rd;\n"
        "  cvta.global.u64 %rd, values; st.param.b64 [list], %rd;\n"
        "  call (count), vprintf, (text, list); ret;\n}\n";
    test_client client;
    client_open(&client);
    uint32_t kernel = client_find_kernel(&client, client_load(&client, PTX, strlen(PTX)), "print");
    client_send(&client,
                (vgpu_command){COMMAND_LAUNCH, .launch = {kernel, false, {1, 1, 1}, {1, 1, 1}}},
                "");
    client_send(&client, (vgpu_command){.kind = COMMAND_WAIT}, "");
    assert_string_equal(client.printed, "1.500000 1.50");
    cJSON_Delete(client_close(&client));
}

static void no_block_fits_that_is_too_large_to_launch(void **state) {
    (void)state;
    test_client client;
    client_open(&client);
    uint32_t module = client_load(&client, TEST_PTX, strlen(TEST_PTX));
    vgpu_command ask = {COMMAND_OCCUPANCY,
                        .kernel = {client_find_kernel(&client, module, "store"), .threads = 1024}};
    assert_int_equal(client_send(&client, ask, "").values[0], 2);
    ask.kernel.threads++;
    assert_int_equal(client_send(&client, ask, "").values[0], 0);
    cJSON_Delete(client_close(&client));
}

// Launches the module's `k` on an array, and gives the status. The array's start is then in the
// first staging buffer.
static cudaError_t launch_and_read(test_client *client, const char *ptx, vgpu_launch_shape shape) {
    enum { READ_BYTES = 256 };
    shape.kernel = client_find_kernel(client, client_load(client, ptx, strlen(ptx)), "k");
    const uint64_t array = client_allocate(client, MEMORY_DEVICE);
    const vgpu_command launch = {COMMAND_LAUNCH, sizeof array, .launch = shape};
    const cudaError_t status = client_send(client, launch, &array).status;
    const vgpu_command copy = {COMMAND_COPY, .copy = {{1 << 28, READ_BYTES, 1},
                                                      {array, READ_BYTES, 1},
                                                      {READ_BYTES, 1, 1},
                                                      .direction = cudaMemcpyDeviceToHost}};
    client_send(client, copy, "");
    client_send(client, (vgpu_command){COMMAND_STAGED_BYTES, .staged.size = READ_BYTES}, "");
    return status;
}

static void a_kernel_gets_the_hosts_answers(void **state) {
    (void)state;
    static const char PTX[] =
        ".version 8.0\n.target sm_61\n.address_size 64\n"
        ".extern .func (.param .b32 r) __cudaCDP2FuncGetAttributes(.param .b64 a, .param .b64 b);\n"
        ".extern .func (.param .b32 r) __cudaCDP2DeviceGetAttribute(.param .b64 a, .param .b32 b,\n"
        "                                                           .param .b32 c);\n"
        ".entry k(.param .u64 out) {\n"
        "  .reg .b64 %out, %k; .param .b64 to, kernel; .param .b32 what, device, status;\n"
        "  ld.param.u64 %out, [out]; mov.u64 %k, k;\n"
        "  st.param.b64 [to], %out; st.param.b32 [what], 33; st.param.b32 [device], 2;\n"
        "  call.uni (status), __cudaCDP2DeviceGetAttribute, (to, what, device);\n"
        "  add.u64 %out, %out, 8; st.param.b64 [to], %out; st.param.b64 [kernel], %k;\n"
        "  call.uni (status), __cudaCDP2FuncGetAttributes, (to, kernel);\n"
        "}\n";
    _Static_assert(cudaDevAttrPciBusId == 33, "the PTX asks for it");
    test_client client;
    client_open_gpus(&client, 3);
    const vgpu_launch_shape shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    assert_int_equal(launch_and_read(&client, PTX, shape), cudaSuccess);
    struct {
        int bus;
        struct cudaFuncAttributes attributes;
    } answers;
    memcpy(&answers, client.area->staging[0], sizeof answers);
    assert_int_equal(answers.bus, 2);
    assert_int_equal(answers.attributes.ptxVersion, 61);
    assert_int_equal(answers.attributes.binaryVersion, 90);
    cJSON_Delete(client_close(&client));
}

// A card gave these outcomes.
static void a_required_block_shape_is_the_only_one(void **state) {
    (void)state;
    static const char PTX[] =
        ".version 8.0\n.target sm_75\n.address_size 64\n"
        ".entry k(.param .u64 out) .reqntid 16, 4 {\n"
        "  .reg .b64 %out; .reg .b32 %x, %y;\n"
        "  ld.param.u64 %out, [out]; mov.u32 %x, %ntid.x; mov.u32 %y, %ntid.y;\n"
        "  st.global.v2.u32 [%out], {%x, %y};\n"
        "}\n";
    static const struct {
        uint32_t x, y;
        bool runs;
    } BLOCKS[] = {{16, 4, true},  {1, 1, true},   {64, 1, false},
                  {4, 16, false}, {16, 2, false}, {16, 8, false}};
    for (size_t i = 0; i < sizeof BLOCKS / sizeof *BLOCKS; i++) {
        test_client client;
        client_open(&client);
        const vgpu_launch_shape shape = {.grid = {1, 1, 1}, .block = {BLOCKS[i].x, BLOCKS[i].y, 1}};
        assert_int_equal(launch_and_read(&client, PTX, shape),
                         BLOCKS[i].runs ? cudaSuccess : cudaErrorInvalidValue);
        if (BLOCKS[i].runs)
            assert_memory_equal(client.area->staging[0], ((uint32_t[]){16, 4}), 8);
        cJSON_Delete(client_close(&client));
    }
}

static void a_reset_excuses_only_what_it_freed(void **state) {
    (void)state;
    for (int own_free = 0; own_free < 2; own_free++) {
        test_client client;
        client_open(&client);
        vgpu_command release = {
            COMMAND_FREE,
            .memory = {MEMORY_DEVICE, .address = client_allocate(&client, MEMORY_DEVICE)}};
        if (own_free)
            assert_int_equal(client_send(&client, release, "").status, cudaSuccess);
        client_send(&client, (vgpu_command){.kind = COMMAND_RESET}, "");
        assert_int_equal(client_send(&client, release, "").status, cudaErrorInvalidValue);
        cJSON *report = client_close(&client);
        const cJSON *finding = cJSON_GetObjectItem(report, "findings")->child;
        assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(finding, "severity")),
                            own_free ? "error" : "warning");
        cJSON_Delete(report);
    }
}

static void randomise(uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size; at++)
        bytes[at] = (uint8_t)lrand48();
}

// The sanitizers do the asserting, and client_send checks that each command is answered.
static void no_run_of_commands_does_harm(void **state) {
    (void)state;
    srand48(12);
    for (int i = 0; i < SCRIPTS; i++) {
        uint8_t bytes[SCRIPT_BYTES];
        randomise(bytes, sizeof bytes);
        try_commands(bytes, sizeof bytes);
    }
}

static void no_ptx_does_harm(void **state) {
    (void)state;
    char *modules = read_modules();
    srand48(13);
    for (int i = 0; i < DAMAGED_MODULES; i++) {
        uint8_t bytes[21]; // two changes
        randomise(bytes, sizeof bytes);
        try_ptx(modules, bytes, i % 2 ? sizeof bytes : 12);
    }
    free(modules);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_devices_share_nothing),
        cmocka_unit_test(a_damaged_command_gets_an_error),
        cmocka_unit_test(a_kernel_without_a_loop_can_be_interrupted),
        cmocka_unit_test(a_negative_precision_counts_as_none),
        cmocka_unit_test(no_block_fits_that_is_too_large_to_launch),
        cmocka_unit_test(a_kernel_gets_the_hosts_answers),
        cmocka_unit_test(a_required_block_shape_is_the_only_one),
        cmocka_unit_test(a_reset_excuses_only_what_it_freed),
        cmocka_unit_test(no_run_of_commands_does_harm),
        cmocka_unit_test(no_ptx_does_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
