#include "commands/options.h"

#include "assignment/datasets.h"
#include "base/cores.h"
#include "protocol/gpus.h"
#include "support/files.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// With no operands, the rest is a command: it must be there, and needs no "--" before it.
static bool takes_command(const Usage *usage) {
    return usage->rest && usage->most == 0 && !usage->line;
}

static void print_synopsis(FILE *out, const Usage *usage) {
    fprintf(out, "Usage: wb %s%s%s\n", usage->synopsis, usage->options ? " [OPTIONS]" : "",
            takes_command(usage) ? " -- COMMAND..."
            : usage->rest        ? " [-- ARGUMENTS]"
                                 : "");
}

// Of the column that holds an option's name and placeholder.
static int option_width(const Usage *usage) {
    size_t width = 0;
    for (const Option *option = usage->options; option && option->name; option++)
        width = MAX(width, strlen(option->name) + strlen(" ") + strlen(option->placeholder ?: ""));
    return (int)width;
}

static _Noreturn void print_help(const Usage *usage) {
    print_synopsis(stdout, usage);
    printf("\n%s\n%s", usage->about, usage->options ? "\nOptions:\n" : "");
    for (const Option *option = usage->options; option && option->name; option++) {
        OWNED char *form = text_format("%s %s", option->name, option->placeholder ?: "");
        printf("  %-*s  %s\n", option_width(usage), form, option->help);
    }
    exit(0);
}

static _Noreturn void refuse(const Usage *usage, const char *problem, const char *word) {
    fprintf(stderr, "wb: %s '%s'\n", problem, word);
    print_synopsis(stderr, usage);
    exit(EXIT_TROUBLE);
}

static _Noreturn void refuse_too_few(const Usage *usage, size_t given) {
    // A lone file, such as a class's zip, is the second operand, so the assignment is missing.
    bool is_lone_file =
        given == 1 && is_file(usage->operands[0]) && !text_ends_with(usage->operands[0], ".json");
    const char *name = usage->synopsis;
    for (size_t words = is_lone_file ? 1 : 1 + given; words > 0 && strchr(name, ' '); words--)
        name = strchr(name, ' ') + 1;
    fprintf(stderr, "wb: %.*s is missing\n", (int)strcspn(name, " ."), name);
    print_synopsis(stderr, usage);
    const char *example = strstr(usage->about, "For example: ");
    if (example)
        fprintf(stderr, "%s\n", example);
    exit(EXIT_TROUBLE);
}

// The option that a word such as "--html" or "--html=FILE" names, or NULL.
static const Option *find_option(const Usage *usage, const char *word) {
    size_t length = strcspn(word, "=");
    for (const Option *option = usage->options; option && option->name; option++)
        if (strlen(option->name) == length && strncmp(option->name, word, length) == 0)
            return option;
    return NULL;
}

static int parse_flag(const Usage *usage, char **argv) {
    Failure failure;
    int taken =
        flags_read(&usage->line->flags, (const char *const *)argv, &usage->line->arena, &failure);
    if (taken)
        return taken;
    report_failure(&failure);
    print_synopsis(stderr, usage);
    exit(EXIT_TROUBLE);
}

// Returns how many words the option at argv[0] took.
static int parse_option(const Usage *usage, char **argv) {
    const Option *option = find_option(usage, argv[0]);
    if (!option && usage->takes_flags)
        return parse_flag(usage, argv);
    if (!option)
        refuse(usage, "unknown option", argv[0]);
    const char *equals = strchr(argv[0], '=');
    if (!option->placeholder) {
        if (equals)
            refuse(usage, "no value is taken by", option->name);
        *option->value = option->name;
        return 1;
    }
    const char *value = equals ? equals + 1 : argv[1];
    if (!value || !*value || (!equals && text_starts_with(value, "--")))
        refuse(usage, "a value must follow", option->name);
    *option->value = value;
    return equals ? 1 : 2;
}

void options_parse(const Usage *usage, int argc, char **argv) {
    size_t operands = 0;
    bool options_ended = false;
    int at = 1;
    while (at < argc && !(options_ended && usage->rest)) {
        const char *word = argv[at];
        if (takes_command(usage) && word[0] != '-')
            break;
        if (options_ended || word[0] != '-') {
            if (usage->line)
                *LIST_ADD(&usage->line->arena, usage->line->operands) = word;
            else if (operands < usage->most)
                usage->operands[operands] = word;
            else
                refuse(usage, "unexpected argument", word);
            operands++;
            at++;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
            at++;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(usage);
        } else {
            at += parse_option(usage, argv + at);
        }
    }
    if (operands < usage->least)
        refuse_too_few(usage, operands);
    if (takes_command(usage) && at == argc)
        refuse(usage, "a command must follow", argv[at - 1]);
    if (usage->rest)
        *usage->rest = argv + at;
}

void command_line_free(CommandLine *line) {
    arena_free(&line->arena);
}

void option_refuse(const char *option, const char *wanted, const char *value) {
    fprintf(stderr, "wb: %s takes %s, not '%s'\n", option, wanted, value);
    exit(EXIT_TROUBLE);
}

DeviceChoice option_device(const char *value) {
    if (!value || strcmp(value, "auto") == 0)
        return DEVICE_AUTO;
    if (strcmp(value, "cpu") == 0)
        return DEVICE_CPU;
    if (strcmp(value, "gpu") == 0)
        return DEVICE_GPU;
    option_refuse("--device", "auto, cpu or gpu", value);
}

Architecture option_architecture(const char *value) {
    Architecture named = {0};
    if (value && !architecture_read(value, &named))
        option_refuse("-arch", "an architecture such as sm_80", value);
    return named;
}

static bool parse_whole_number(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && errno == 0;
}

uint64_t option_seed(const char *value) {
    uint64_t seed = DEFAULT_SEED;
    if (value && !parse_whole_number(value, &seed))
        option_refuse("--seed", "a whole number below 2^64", value);
    return seed;
}

int option_jobs(const char *value) {
    if (!value)
        return (int)vgpu_usable_cores();
    uint64_t jobs;
    if (!parse_whole_number(value, &jobs) || jobs < 1 || jobs > 4096)
        option_refuse("--jobs", "a number from 1 to 4096", value);
    return (int)jobs;
}

double option_seconds(const char *value) {
    char *end = NULL;
    double seconds = value ? strtod(value, &end) : 0;
    if (value && (*end || !(seconds > 0 && seconds < 1e9)))
        option_refuse("--time-limit", "a number of seconds", value);
    return seconds;
}

int option_gpus(const char *value) {
    uint64_t gpus = 0;
    if (value && (!parse_whole_number(value, &gpus) || gpus < 1 || gpus > VGPU_MOST_GPUS))
        option_refuse("--gpus", "a number from 1 to 8", value);
    return (int)gpus;
}

int report_failure(const Failure *failure) {
    fflush(stdout);
    fprintf(stderr, "wb: %s\n", failure->message);
    return EXIT_TROUBLE;
}
