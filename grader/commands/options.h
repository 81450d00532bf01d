// A command's arguments and its --help, both from one description.
#pragma once

#include "assignment/assignment.h"
#include "compile/machine.h"

#include <stddef.h>
#include <stdint.h>

enum { EXIT_FELL_SHORT = 1, EXIT_TROUBLE = 2 };

typedef struct {
    const char *name;        // "--html"
    const char *placeholder; // "FILE", or NULL for a flag
    const char *help;
    const char **value; // left alone if the option is absent; a flag gets its own name
} Option;

// For a command that takes any number of operands. Start with {0}.
typedef struct {
    Arena arena;
    Names operands;
    Flags flags;
} CommandLine;

#define OWNED_COMMAND_LINE __attribute__((cleanup(command_line_free))) CommandLine
void command_line_free(CommandLine *line);

typedef struct {
    const char *synopsis;  // "test ASSIGNMENT FILE"
    const char *about;     // it may end with a line "For example: ...", which usage errors show too
    const Option *options; // ends with {0}; may be NULL
    size_t least, most;    // operands
    const char **operands; // room for `most`
    char ***rest;          // if not NULL, gets what follows "--"
    CommandLine *line;     // if not NULL, takes the place of `operands` and `most`
    bool takes_flags;      // nvcc's, which go to `line`
} Usage;

// argv[0] is the command's name. Exits after printing the help (0) or a usage error (2).
void options_parse(const Usage *usage, int argc, char **argv);

#define DEVICE_OPTION(value)                                                                       \
    { "--device", "auto|cpu|gpu", "a real GPU or the virtual one (auto prefers real)", value }

#define ARCHITECTURE_OPTION(value, whose)                                                          \
    { "-arch", "sm_NN", "the GPU to compile for and pose as, in place of " whose, value }

#define GPUS_OPTION(value)                                                                         \
    { "--gpus", "N", "give the program this many virtual GPUs, up to 8", value }

#define SEED_OPTION(value)                                                                         \
    { "--seed", "N", "other random data; the same number gives the same data", value }
#define COUNTERS_OPTION(value)                                                                     \
    { "--counters", NULL, "show what each kernel cost, and its worst line", value }

// Each reads an option's value, gives the default for NULL, and exits with 2 on a bad one.
DeviceChoice option_device(const char *value);
Architecture option_architecture(const char *value);
uint64_t option_seed(const char *value);
int option_jobs(const char *value);       // by default, the cores that this process may use
double option_seconds(const char *value); // by default 0
int option_gpus(const char *value);       // likewise

// Says that the option takes what is `wanted`, such as "a number", and exits with 2.
_Noreturn void option_refuse(const char *option, const char *wanted, const char *value);

// Prints "wb: MESSAGE" on stderr, and returns EXIT_TROUBLE.
int report_failure(const Failure *failure);
