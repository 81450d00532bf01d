#include "libwb/program/arguments.h"

#include "libwb/files.h"
#include "libwb/program/session.h"

typedef enum { INPUT, EXPECTED, OUTPUT, TYPE, SESSION, TOLERANCE, HELP, UNKNOWN } option;

static const char *const option_names[] = {"input",   "expected",  "output", "type",
                                           "session", "tolerance", "help"};

static void print_usage(const char *program) {
    printf("Usage: %s -i INPUT[,INPUT...] [-e EXPECTED] [-t TYPE] [-o OUTPUT]\n"
           "       %s INPUT... EXPECTED\n\n"
           "  -i FILES       the input files, joined by commas\n"
           "  -e FILE        the expected answer; without it there is no verdict\n"
           "  -t TYPE        vector, matrix, image, integral_vector, integral_vector/sorted,\n"
           "                 histogram or text; by default, the answer's own type\n"
           "  -o FILE        saves the answer\n"
           "  --tolerance LIMITS\n"
           "                 any of relative, scale, absolute, worst_levels, mean_levels and\n"
           "                 overshoot_levels, as in relative=1e-3,absolute=0.01\n\n"
           "WB_FORMAT=text or jsonl in the environment prints lines instead of one JSON report.\n",
           program, program);
}

static void *checked(void *memory) {
    if (!memory)
        wb_die("there is no memory for the arguments");
    return memory;
}

// Courses write -i, -input and -inputs alike.
static option option_of(const char *word) {
    word += strspn(word, "-");
    size_t length = strcspn(word, "=");
    for (option found = 0; length && found < UNKNOWN; found++) {
        size_t full = strlen(option_names[found]);
        if (strncmp(word, option_names[found], length < full ? length : full) == 0)
            return found;
    }
    return UNKNOWN;
}

static void add_input(wbArg_t args, char *path) {
    args->inputs = checked(reallocarray(args->inputs, args->input_count + 1, sizeof path));
    args->inputs[args->input_count++] = path;
}

// The program's own argv stays as it was.
static void add_inputs(wbArg_t args, const char *list) {
    for (const char *path = list, *end; *path; path = end + (*end == ',')) {
        path += path > list ? strspn(path, " ") : 0;
        end = strchrnul(path, ',');
        if (end == path)
            wb_die("-i %s has an empty file name", list);
        add_input(args, checked(strndup(path, end - path)));
    }
}

static void set_option(wbArg_t args, option which, char *value) {
    wb_error error;
    if (which == INPUT) {
        add_inputs(args, value);
    } else if (which == EXPECTED) {
        args->expected_path = value;
    } else if (which == OUTPUT) {
        args->output_path = value;
    } else if (which == TYPE) {
        args->type_name = value;
        if (!wb_answer_type_parse(value, &args->type, &error))
            wb_die("-t: %s", error.message);
    } else if (which == SESSION) {
        wb_session_lock()->id = value;
        wb_session_unlock();
    } else if (!wb_tolerance_parse(value, &args->tolerance, &error)) {
        wb_die("%s", error.message);
    }
}

// Returns how many words it used. `next` is NULL at the end.
static int read_option(wbArg_t args, char *word, char *next) {
    option which = option_of(word);
    if (which == HELP) {
        print_usage(args->program);
        wb_exit_without_report(0);
    }
    if (which == UNKNOWN) {
        wbLog(WARN, "Unexpected program option ", word);
        return 1;
    }
    char *equals = strchr(word, '='), *value = equals ? equals + 1 : next;
    if (!value || !*value || (*value == '-' && option_of(value) != UNKNOWN))
        wb_die("%s needs a value; see %s --help", word, args->program);
    set_option(args, which, value);
    return equals ? 1 : 2;
}

// Beside -i, other words are the program's own business.
static void take_positional(wbArg_t args, char **words, int count) {
    if (args->input_count || count == 0)
        return;
    args->expected_is_last_word = !args->expected_path;
    if (args->expected_is_last_word)
        args->expected_path = words[--count];
    for (int i = 0; i < count; i++)
        add_input(args, words[i]);
}

static void read_words(wbArg_t args, int count, char **words) {
    char **positional = checked(calloc(count > 0 ? count : 1, sizeof *positional));
    int positional_count = 0;
    for (int i = 1; i < count;) {
        if (words[i][0] == '-')
            i += read_option(args, words[i], i + 1 < count ? words[i + 1] : NULL);
        else
            positional[positional_count++] = words[i++];
    }
    take_positional(args, positional, positional_count);
    free(positional);
}

static bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void protect_from_output(wbArg_t args) {
    const char *output = args->output_path;
    if (args->expected_path && is_same_file(output, args->expected_path))
        wb_die("-o %s would overwrite the expected file", output);
    for (int i = 0; i < args->input_count; i++)
        if (is_same_file(output, args->inputs[i]))
            wb_die("-o %s would overwrite input %d", output, i);
}

// A .txt file may hold numbers or prose; with no -t, only the answer's type can say which.
static bool is_undecided(wbArg_t args) {
    return args->type == WB_ANSWER_ANY && wb_format_of(args->expected_path) == WB_FORMAT_TEXT;
}

wb_array *wb_arguments_expected(wbArg_t args, wbType_t answer) {
    if (!args->expected_path)
        return NULL;
    wb_answer_type type =
        answer == wbType_ascii && is_undecided(args) ? WB_ANSWER_TEXT : args->type;
    wb_error error;
    if (!args->expected.data &&
        !wb_read_expected(args->expected_path, type, &args->expected, &error))
        wb_die("%s (the expected answer)", error.message);
    return &args->expected;
}

wbArg_t wbArg_read(int wbCount, char **wbWords) {
    static wbArg_t newest;
    wbArg_t args = checked(calloc(1, sizeof *args));
    wb_session_lock();
    args->earlier = newest;
    newest = args;
    wb_session_unlock();
    args->program = wbCount > 0 ? basename(wbWords[0]) : "program";
    read_words(args, wbCount, wbWords);
    if (args->output_path)
        protect_from_output(args);
    // Reading it now shows a bad file before the work starts, and while the heap is still sound.
    if (args->expected_path && !args->expected_is_last_word && !is_undecided(args))
        wb_arguments_expected(args, wbType_unknown);
    return args;
}

char *wbArg_getInputFile(wbArg_t wbArgs, int wbIndex) {
    if (wbIndex >= 0 && wbIndex < wbArgs->input_count)
        return wbArgs->inputs[wbIndex];
    wb_die("input %d is missing (counting from 0): the command line has %d%s\n"
           "Usage: %s -i INPUT[,INPUT...] [-e EXPECTED] [-t TYPE]",
           wbIndex, wbArgs->input_count,
           wbArgs->expected_is_last_word ? ", since its last file is the expected answer" : "",
           wbArgs->program);
}

int wbArg_getInputCount(wbArg_t wbArgs) {
    return wbArgs->input_count;
}

char *wbArg_getExpectedOutputFile(wbArg_t wbArgs) {
    return wbArgs->expected_path;
}

char *wbArg_getOutputFile(wbArg_t wbArgs) {
    return wbArgs->output_path;
}

char *wbArg_getType(wbArg_t wbArgs) {
    return wbArgs->type_name;
}
