#include "compile/flags.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    FLAG_PASSED_ON,
    FLAG_DROPPED, // wb makes this choice itself
    FLAG_REFUSED, // it asks for something other than one executable
    FLAG_HOST_COMPILER,
    FLAG_LINKER,
    FLAG_INCLUDE_FOLDER,
    FLAG_SYSTEM_INCLUDE_FOLDER,
    FLAG_FORCED_INCLUDE,
    FLAG_LIBRARY_FOLDER,
    FLAG_LIBRARY,
    FLAG_ARCHITECTURE,
    FLAG_RELOCATABLE,
    FLAG_DEVICE_DEBUG,
    FLAG_LANGUAGE,
    FLAG_FOR_HOST, // the host compiler's own, which people give to nvcc by habit
} FlagUse;

typedef struct {
    FlagUse use;
    bool takes_value;
    const char *names; // with a space before and after each
} FlagGroup;

static const FlagGroup GROUPS[] = {
    {FLAG_PASSED_ON, true,
     " -D --define-macro -U --undefine-macro -O --optimize -std --std -Xptxas --ptxas-options "
     "-Xcudafe -maxrregcount --maxrregcount -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt "
     "-fmad --fmad -default-stream --default-stream -Werror --Werror -diag-error --diag-error "
     "-diag-suppress --diag-suppress -diag-warn --diag-warn -ftemplate-depth --ftemplate-depth "
     "-ftemplate-backtrace-limit --ftemplate-backtrace-limit -dopt --dopt "
     "-static-global-template-stub --static-global-template-stub "},
    {FLAG_PASSED_ON, false,
     " -extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda "
     "-expt-relaxed-constexpr --expt-relaxed-constexpr -use_fast_math --use_fast_math -w "
     "--disable-warnings -restrict --restrict -res-usage --resource-usage -noeh --no-exceptions "
     "-extra-device-vectorization --extra-device-vectorization -allow-unsupported-compiler "
     "--allow-unsupported-compiler -Wreorder --Wreorder -Wdefault-stream-launch "
     "--Wdefault-stream-launch -Wmissing-launch-bounds --Wmissing-launch-bounds "
     "-Wext-lambda-captures-this --Wext-lambda-captures-this -Wno-deprecated-declarations "
     "--Wno-deprecated-declarations -err-no --display-error-number "},
    {FLAG_DROPPED, true, " -cudart --cudart -cudadevrt --cudadevrt -t --threads --machine "},
    {FLAG_DROPPED, false,
     " -g --debug -lineinfo --generate-line-info -m64 --m64 -link --link -run --run -src-in-ptx "
     "--source-in-ptx -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets "
     "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "},
    {FLAG_REFUSED, false,
     " -c --compile -dc --device-c -dlink --device-link -lib --lib -shared --shared -ptx --ptx "
     "-cubin --cubin -fatbin --fatbin -E --preprocess -M -MM -MD -MMD -keep --keep -dlto -lto "
     "-ccbin --compiler-bindir -ldir -optf --options-file "},
    {FLAG_HOST_COMPILER, true, " -Xcompiler --compiler-options "},
    {FLAG_LINKER, true, " -Xlinker --linker-options "},
    {FLAG_INCLUDE_FOLDER, true, " -I --include-path "},
    {FLAG_SYSTEM_INCLUDE_FOLDER, true, " -isystem --system-include "},
    {FLAG_FORCED_INCLUDE, true, " -include --pre-include "},
    {FLAG_LIBRARY_FOLDER, true, " -L --library-path "},
    {FLAG_LIBRARY, true, " -l --library "},
    {FLAG_ARCHITECTURE, true,
     " -arch --gpu-architecture -code --gpu-code -gencode --generate-code "},
    {FLAG_RELOCATABLE, true, " -rdc --relocatable-device-code "},
    {FLAG_DEVICE_DEBUG, false, " -G --device-debug "},
    {FLAG_LANGUAGE, true, " -x --x "},
    {FLAG_FOR_HOST, false, " -Wall -Wextra -pthread -fopenmp -fPIC "},
};

// The value of one of these may follow its letter at once, as in -DSIZE=4.
static const char JOINED_LETTERS[] = "DUOILl";

static const FlagGroup *find_group(const char *word, size_t length) {
    OWNED char *name = text_format(" %.*s ", (int)length, word);
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++)
        if (!memchr(word, ' ', length) && strstr(GROUPS[i].names, name))
            return &GROUPS[i];
    return NULL;
}

static void add_word(Words *words, const char *word, Arena *arena) {
    *LIST_ADD(arena, *words) = arena_copy(arena, word);
}

static void add_parts(Words *words, const char *value, const char *separators, Arena *arena) {
    OWNED char *copy = text_copy(value);
    char *rest = copy;
    for (const char *part; (part = strsep(&rest, separators));)
        if (*part)
            add_word(words, part, arena);
}

// Such as -fopenmp or -fsanitize=address, which the link needs as well.
static void add_host_options(Flags *flags, const char *value, Arena *arena) {
    OWNED char *option = text_format("-Xcompiler=%s", value);
    add_word(&flags->compile, option, arena);
    add_parts(&flags->link, value, ", \"", arena);
}

static void add_linker_options(Flags *flags, const char *value, Arena *arena) {
    Words options = {0};
    add_parts(&options, value, ", \"", arena);
    FOR_EACH (option, options) {
        add_word(&flags->link, "-Xlinker", arena);
        add_word(&flags->link, *option, arena);
    }
}

// `value` is NULL for a flag that takes none.
static bool use_flag(Flags *flags, FlagUse use, const char *name, const char *value, Arena *arena,
                     Failure *failure) {
    switch (use) {
    case FLAG_PASSED_ON:
        add_word(&flags->compile, name, arena);
        if (value)
            add_word(&flags->compile, value, arena);
        break;
    case FLAG_DROPPED:
        break;
    case FLAG_REFUSED:
        return fail(failure,
                    "%s is not taken here, where wb builds one whole program. To run nvcc "
                    "yourself: wb exec -- nvcc ...",
                    name);
    case FLAG_HOST_COMPILER:
        add_host_options(flags, value, arena);
        break;
    case FLAG_FOR_HOST:
        add_host_options(flags, name, arena);
        break;
    case FLAG_LINKER:
        add_linker_options(flags, value, arena);
        break;
    case FLAG_INCLUDE_FOLDER:
        add_parts(&flags->include_folders, value, ",", arena);
        break;
    case FLAG_SYSTEM_INCLUDE_FOLDER:
        add_parts(&flags->system_include_folders, value, ",", arena);
        break;
    case FLAG_FORCED_INCLUDE:
        add_parts(&flags->forced_includes, value, ",", arena);
        break;
    case FLAG_LIBRARY_FOLDER:
        add_parts(&flags->library_folders, value, ",", arena);
        break;
    case FLAG_LIBRARY:
        add_parts(&flags->libraries, value, ",", arena);
        break;
    case FLAG_ARCHITECTURE:
        return architecture_read(value, &flags->architecture) ||
               fail(failure, "%s needs an architecture such as sm_80, not '%s'", name, value);
    case FLAG_RELOCATABLE:
        flags->relocatable = strcmp(value, "true") == 0;
        return flags->relocatable || strcmp(value, "false") == 0 ||
               fail(failure, "%s takes true or false, not '%s'", name, value);
    case FLAG_DEVICE_DEBUG:
        flags->device_debug = true;
        break;
    case FLAG_LANGUAGE:
        flags->all_cuda = true;
        return strcmp(value, "cu") == 0 || fail(failure, "%s takes only cu, not '%s'", name, value);
    }
    return true;
}

int flags_read(Flags *flags, const char *const *words, Arena *arena, Failure *failure) {
    const char *word = words[0];
    size_t length = strcspn(word, "=");
    const char *value = word[length] ? word + length + 1 : NULL;
    const FlagGroup *group = find_group(word, length);
    if (!group && word[0] == '-' && word[1] && strchr(JOINED_LETTERS, word[1])) {
        length = 2;
        value = word + length;
        group = find_group(word, length);
    }
    if (!group)
        return fail(failure, "unknown option '%s'%s", word,
                    text_matches(word, "^-[Wfm]") ? ". Put -Xcompiler before a flag of g++'s" : "");
    OWNED char *name = text_format("%.*s", (int)length, word);
    bool takes_next = group->takes_value && !value;
    if (takes_next)
        value = words[1];
    if (group->takes_value && (!value || !*value))
        return fail(failure, "a value must follow '%s'", name);
    if (!group->takes_value && value && group->use != FLAG_REFUSED)
        return fail(failure, "no value is taken by '%s'", name);
    return use_flag(flags, group->use, name, value, arena, failure) ? 1 + takes_next : 0;
}
