#include "compile/advice.h"

static const struct {
    const char *pattern, *flag;
} MENDING_FLAGS[] = {
    {"requires --(expt-)?extended-lambda", "--extended-lambda"},
    {"--expt-relaxed-constexpr", "--expt-relaxed-constexpr"},
    {"Unresolved extern function", "-rdc=true"},
    {"identifier \"(concept|requires|consteval|constinit|co_await)\" is undefined|"
     "\"std\" has no member \"(span|bit_cast|ranges|views|numbers|integral|floating_point)\"|"
     "only available (with|from).*[cC]\\+\\+20",
     "-std=c++20"},
};

static const char *find_mending_flag(const Unit *failed) {
    const char *output = failed->result.output;
    for (size_t i = 0; i < COUNT_OF(MENDING_FLAGS); i++)
        if (text_matches(output, MENDING_FLAGS[i].pattern))
            return MENDING_FLAGS[i].flag;
    if (failed->options.language != LANGUAGE_CUDA &&
        text_matches(output, "<<<|__global__|threadIdx|blockIdx|before '<' token"))
        return "-x cu";
    return NULL;
}

char *advice_for_compiler(const Build *build, const Unit *failed, const Strings *missing_headers) {
    bool flags_are_fixed = build->staged.submission->assignment;
    const char *flag = find_mending_flag(failed);
    if (text_matches(failed->result.output,
                     "\"cudaDeviceSynchronize\" is undefined in device code"))
        return text_copy(
            "It does not compile. Since CUDA 12, a kernel cannot wait for its children. "
            "Move what needs their results into a kernel, and launch that into "
            "cudaStreamTailLaunch.");
    if (tool_wants_device_runtime(&failed->result) && !flags_are_fixed)
        return text_copy("It does not compile. A kernel that launches others, or makes other CUDA "
                         "calls, needs the device runtime: add -rdc=true to the command.");
    if (flag && !flags_are_fixed)
        return text_format("It does not compile. Add %s to the command.", flag);
    if (flag && !tool_wants_device_function(&failed->result))
        return text_format("It does not compile without %s, which is not among the assignment's "
                           "flags.",
                           flag);
    if (missing_headers->count && !flags_are_fixed)
        return text_format("It does not compile. If %s is in another folder, name that with -I.",
                           missing_headers->items[0]);
    return text_copy("It does not compile.");
}

char *advice_for_linker(const Build *build, const Strings *undefined_symbols) {
    const Assignment *assignment = build->staged.submission->assignment;
    if (strings_contain(undefined_symbols, "main"))
        return text_format("There is no main(). Write one that sets up the data and calls your "
                           "code%s.",
                           assignment ? ", as in the skeleton"
                                      : ", here or in a second file that you name too");
    if (!undefined_symbols->count)
        return text_copy("It does not link.");
    return text_format("It does not link: nothing defines %.200s.%s", undefined_symbols->items[0],
                       assignment ? "" : " Name its source file too, or its library with -l.");
}

char *advice_for_warnings(const Build *build, const Units *units) {
    if (units->count == 1 || build->relocatable)
        return text_copy("");
    FOR_EACH (unit, *units) {
        if (!unit->done)
            continue;
        OWNED_STRINGS variables = tool_wanted_device_variables(&unit->result);
        if (variables.count)
            return text_format(
                "Each file has its own copy of `%.200s`. To share it, add -rdc=true to "
                "the command.\n",
                variables.items[0]);
    }
    return text_copy("");
}
