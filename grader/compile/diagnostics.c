#include "compile/diagnostics.h"

#include "support/text.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Both compilers indent the source lines that they quote, which may look like anything.
static bool is_quotation(const char *line) {
    return line[0] == ' ' || line[0] == '\t';
}

static int length_of(regmatch_t match) {
    return (int)(match.rm_eo - match.rm_so);
}

// What the GNU form calls each of nvcc's kinds of message.
static const char *gnu_kind(const char *nvcc_kind) {
    if (text_starts_with(nvcc_kind, "catastrophic"))
        return "fatal error";
    if (strncasecmp(nvcc_kind, "error", strlen("error")) == 0)
        return "error";
    if (strncasecmp(nvcc_kind, "warning", strlen("warning")) == 0)
        return "warning";
    return "note";
}

char *diagnostics_rewrite(const char *compiler_output) {
    enum { WHOLE, LINE, KIND, SPACE_AND_NUMBER, NUMBER, GROUPS };
    regex_t form;
    regcomp(&form,
            "\\(([0-9]+)\\): (catastrophic error|error|warning|remark|note)( (#[0-9]+-?D?))?: ",
            REG_EXTENDED | REG_ICASE);
    char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    OWNED char *lines = text_copy(compiler_output);
    for (char *rest = lines; rest;) {
        const char *line = strsep(&rest, "\n");
        regmatch_t at[GROUPS];
        if (is_quotation(line) || regexec(&form, line, GROUPS, at, 0) != 0) {
            fputs(line, out);
        } else {
            fprintf(out, "%.*s:%.*s: %s: %s", (int)at[WHOLE].rm_so, line, length_of(at[LINE]),
                    line + at[LINE].rm_so, gnu_kind(line + at[KIND].rm_so), line + at[WHOLE].rm_eo);
            if (at[NUMBER].rm_so >= 0)
                fprintf(out, " [%.*s]", length_of(at[NUMBER]), line + at[NUMBER].rm_so);
        }
        if (rest)
            fputc('\n', out);
    }
    regfree(&form);
    fclose(out);
    return allocated(text);
}

Diagnostics diagnostics_parse(const char *output, Arena *arena) {
    enum { WHOLE, LINE, COLUMN, KIND, GROUPS };
    regex_t form;
    regcomp(&form, ":([0-9]+)(:[0-9]+)?: (fatal error|error|warning): ", REG_EXTENDED);
    Diagnostics diagnostics = {0};
    OWNED char *lines = text_copy(output);
    for (char *rest = lines; rest;) {
        const char *line = strsep(&rest, "\n");
        regmatch_t at[GROUPS];
        if (is_quotation(line) || regexec(&form, line, GROUPS, at, 0) != 0)
            continue;
        *LIST_ADD(arena, diagnostics) = (Diagnostic){
            .file = arena_text(arena, "%.*s", (int)at[WHOLE].rm_so, line),
            .line = (int)strtol(line + at[LINE].rm_so, NULL, 10),
            .is_error = !text_starts_with(line + at[KIND].rm_so, "warning"),
            .message = arena_copy(arena, line + at[WHOLE].rm_eo),
        };
    }
    regfree(&form);
    return diagnostics;
}
