// A client for tests, which talks to a device in its own process.
#ifndef TESTS_DEVICE_CLIENT_H
#define TESTS_DEVICE_CLIENT_H

#include "device/device.h"

enum { TEST_ARRAY_BYTES = 16384, TEST_MOST_PARAMETERS = 16 };

typedef struct {
    vgpu_device *device;
    int file;
    vgpu_shared_area *area;
    vgpu_reply reply;
    uint32_t reply_count;
    uint32_t parameter_sizes[TEST_MOST_PARAMETERS], parameter_count; // of the latest kernel found
    char printed[256]; // the start of the latest text from kernels
    int patience;      // how often a kernel may yet ask to carry on
} test_client;

// The device is a small one, so that no command can take long.
void client_open(test_client *client);
void client_open_gpus(test_client *client, uint32_t gpus);

// Returns the report, for the caller to delete.
cJSON *client_close(test_client *client);

// Aborts unless the device answers with exactly one reply.
vgpu_reply client_send(test_client *client, vgpu_command command, const void *payload);

uint64_t client_allocate(test_client *client, vgpu_memory_kind kind);
uint32_t client_load(test_client *client, const char *ptx, size_t length);
uint32_t client_find_kernel(test_client *client, uint32_t module, const char *name);

// What the fuzzer and the seeded tests both run. Neither may crash, leak or hang, whatever the
// bytes.
void try_commands(const uint8_t *bytes, size_t size);
// `modules` are sound ones, each ending with a form feed. The bytes choose one, and damage it.
void try_ptx(const char *modules, const uint8_t *bytes, size_t size);

// The text that sound_modules.py wrote to the file that $MODULES names, for the caller to free.
char *read_modules(void);

// A module with the kernels `store`, which writes its thread's number, `hold`, which polls, and
// `sample`, which uses a texture or surface object.
extern const char TEST_PTX[];

#endif
