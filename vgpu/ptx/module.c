// The top level of a PTX text: files, variables and functions.
#include <stdio.h>
#include <stdlib.h>

#include "ptx/parser.h"

_Noreturn void vgpu_ptx_fail(ptx_parser *p, const char *wanted) {
    char message[200];
    int shown = p->token.length < 40 ? (int)p->token.length : 40;
    snprintf(message, sizeof message, "line %u: expected %.80s, found \"%.*s\"", p->token.line,
             wanted, shown, p->token.text);
    p->error = vgpu_arena_text(p->arena, message, strlen(message));
    longjmp(*p->on_error, 1);
}

static void skip_line(ptx_parser *p, unsigned line) {
    while (p->token.kind != TOKEN_END && p->token.line == line)
        take(p);
}

static bool is_octal(char c) {
    return c >= '0' && c <= '7';
}

// Non-ASCII bytes of a path arrive as octal escapes.
static char *unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\\' && is_octal(from[1]) && is_octal(from[2]) && is_octal(from[3])) {
            *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 3;
        } else {
            from += *from == '\\' && from[1];
            *to++ = *from;
        }
    }
    *to = 0;
    return text;
}

// file := .file N "path" ...
static void parse_file(ptx_parser *p) {
    uint32_t number = vgpu_ptx_parse_file_number(p);
    if (p->token.kind != TOKEN_STRING || p->token.length < 2)
        vgpu_ptx_fail(p, "a path");
    char *path = unescape(vgpu_arena_text(p->arena, p->token.text + 1, p->token.length - 2));
    *ARENA_PUSH(p->arena, p->module->files, p->module->file_count) = (ptx_file){number, path};
    skip_line(p, p->token.line);
}

// parameters := (( parameter, ... ))?
static uint32_t parse_parameters(ptx_parser *p) {
    uint32_t count = 0;
    if (!accept(p, "("))
        return 0;
    for (; !accept(p, ")"); count++) {
        if (count)
            expect(p, ",");
        vgpu_ptx_parse_parameter(p);
    }
    return count;
}

// tuning := (.maxntid N, ... | .reqntid N, ... | any other directive and its arguments)*
static void parse_tuning(ptx_parser *p) {
    while (p->token.kind == TOKEN_DIRECTIVE) {
        if (accept(p, ".pragma")) {
            skip_past(p, ";");
            continue;
        }
        bool bounds_threads = at(p, ".maxntid"), shapes_block = at(p, ".reqntid");
        bool shapes_cluster = at(p, ".reqnctapercluster"),
             bounds_cluster = at(p, ".maxclusterrank");
        p->function->needs_cluster |= at(p, ".explicitcluster");
        p->function->grid_counts_clusters |= at(p, ".blocksareclusters");
        uint32_t numbers[3] = {1, 1, 1}, count = 0;
        for (take(p); p->token.kind == TOKEN_NUMBER; accept(p, ","))
            numbers[count++ % 3] = vgpu_ptx_parse_count(p, UINT32_MAX);
        if (bounds_threads)
            p->function->max_threads = numbers[0] * numbers[1] * numbers[2];
        if (shapes_block)
            memcpy(p->function->block, numbers, sizeof numbers);
        if (shapes_cluster)
            memcpy(p->function->cluster, numbers, sizeof numbers);
        if (bounds_cluster)
            p->function->max_cluster_blocks = numbers[0];
    }
}

// The function's name follows its results, and must be declared outside their scope.
static ptx_function *function_named_ahead(ptx_parser *p) {
    const ptx_token start = p->token;
    if (at(p, "("))
        skip_past(p, ")");
    ptx_token name = expect_name(p);
    p->token = start;
    ptx_operand known;
    if (vgpu_ptx_look_up(p, name.text, name.length, &known) && known.kind == PTX_FUNCTION)
        return known.function;
    if (vgpu_ptx_find_linked(p, name, PTX_FUNCTION, &known)) {
        vgpu_ptx_declare(p, name, known, 0);
        return known.function;
    }
    ptx_function *function = vgpu_arena_take(p->arena, 1, sizeof *function);
    function->name = token_text(p, name);
    function->index = p->module->function_count;
    *ARENA_PUSH(p->arena, p->module->functions, p->module->function_count) = function;
    vgpu_ptx_declare(p, name, (ptx_operand){.kind = PTX_FUNCTION, .function = function}, 0);
    return function;
}

// function := (.entry | .func) parameters name parameters tuning (; | body)
static void parse_function(ptx_parser *p) {
    bool is_kernel = at(p, ".entry");
    take(p);
    ptx_function *function = function_named_ahead(p), read = {.is_kernel = is_kernel};
    read.target = p->target;
    const ptx_symbol *outside = p->newest;
    p->function = &read;
    read.result_count = parse_parameters(p);
    expect_name(p);
    read.parameter_count = parse_parameters(p);
    parse_tuning(p);
    read.defined = !accept(p, ";");
    if (read.defined)
        vgpu_ptx_parse_body(p);
    vgpu_ptx_leave_scope(p, outside);
    p->function = NULL;

    // Calls that were read earlier point at `function`, so it is filled in where it is.
    ptx_operand meaning = {.kind = PTX_FUNCTION, .function = function};
    if (vgpu_ptx_link(p, function->name, meaning, read.defined) || !function->defined) {
        read.name = function->name;
        read.index = function->index;
        read.address_taken = function->address_taken;
        *function = read;
    }
}

// target := .target sm_N options
static void parse_target(ptx_parser *p) {
    const uint32_t line = take(p).line;
    const char *number = strchr(token_text(p, p->token), '_');
    p->target = number ? (uint32_t)strtoul(number + 1, NULL, 10) : 0;
    skip_line(p, line);
}

static void parse_top_level(ptx_parser *p) {
    p->linkage = LINKAGE_NONE;
    while (vgpu_ptx_accept_linkage(p))
        continue;
    if (at(p, ".version")) {
        vgpu_ptx_begin_unit(p);
        skip_line(p, p->token.line);
    } else if (at(p, ".target")) {
        parse_target(p);
    } else if (at(p, ".address_size")) {
        skip_line(p, p->token.line);
    } else if (accept(p, ".file")) {
        parse_file(p);
    } else if (accept(p, ".section")) {
        take(p);
        vgpu_ptx_skip_braces(p);
    } else if (accept(p, ".pragma") || accept(p, ".alias")) {
        skip_past(p, ";");
    } else if (at(p, ".entry") || at(p, ".func")) {
        parse_function(p);
    } else if (vgpu_ptx_at_variable(p)) {
        vgpu_ptx_parse_variables(p);
    } else {
        vgpu_ptx_fail(p, "a variable or a function");
    }
}

static void parse_module(ptx_parser *p) {
    jmp_buf on_error;
    p->on_error = &on_error;
    if (setjmp(on_error))
        p->module->error = p->error;
    else
        for (take(p); p->token.kind != TOKEN_END;)
            parse_top_level(p);
    p->on_error = NULL;
}

ptx_module *vgpu_ptx_parse(const char *text, size_t length) {
    ptx_module *module = vgpu_needed(calloc(1, sizeof *module));
    ptx_parser *p = vgpu_needed(calloc(1, sizeof *p));
    p->module = module;
    p->arena = &module->arena;
    p->token = (ptx_token){.text = text, .line = 1};
    p->end = text + length;
    parse_module(p);
    vgpu_ptx_end_linking(p);
    free(p);
    return module;
}

void vgpu_ptx_free(ptx_module *module) {
    vgpu_arena_free(&module->arena);
    free(module);
}
