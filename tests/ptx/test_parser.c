#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "ptx/module.h"

static const char SAMPLE[] =
    ".version 8.0\n.target sm_75\n.address_size 64\n"
    ".global .align 4 .s32 table[2][2] = {{1, -2}, {0x10, 010}};\n"
    ".extern .shared .align 16 .b8 dynamic[];\n"
    ".func (.param .b32 result) helper(.param .b64 argument);\n"
    ".const .u64 pointers[2] = {generic(table) + 4, helper};\n"
    ".visible .entry kernel(.param .align 8 .b8 wide[24]) .maxntid 16, 8, 2 {\n"
    "  .reg .b32 %r<4>; .reg .pred p; // a comment\n"
    "  .loc 1 10 3\n"
    "again: ld.global.v2.u32 {%r1, _}, [table+-4];\n"
    "  .loc 2 20 1, function_name $name, inlined_at 1 10 3\n"
    "  @!p bra done; /* another\n comment */\n"
    "  .loc 3 30 1, function_name $name, inlined_at 2 20 1\n"
    "  { .reg .b64 p; again: mov.b64 p, -0d3FF0000000000000; bra again; }\n"
    "done: setp.lt.f32 p|_, %tid.x, 0f3F800000; bra again;\n"
    "}\n"
    ".file 1 \"/home/caf\\303\\251/a.cu\"\n"
    ".section .debug_str { $name: .b8 95, 0 }\n";

static ptx_module *parse(const char *text) {
    return vgpu_ptx_parse(text, strlen(text));
}

static int parse_sample(void **state) {
    ptx_module *module = *state = parse(SAMPLE);
    return module->error || module->function_count != 2 || module->functions[1]->error;
}

static int free_sample(void **state) {
    vgpu_ptx_free(*state);
    return 0;
}

static const ptx_instruction *instruction(void **state, int number) {
    return &((const ptx_module *)*state)->functions[1]->instructions[number];
}

static void variables_have_sizes_and_initial_values(void **state) {
    const ptx_module *module = *state;
    const ptx_variable *table = module->variables[0], *pointers = module->variables[2];
    const int64_t values[] = {1, -2, 16, 8};
    assert_int_equal(table->size, 16);
    for (int i = 0; i < 4; i++)
        assert_int_equal(table->initializers[i].value.value, values[i]);
    assert_int_equal(module->variables[1]->size, 0);
    assert_ptr_equal(pointers->initializers[0].value.variable, table);
    assert_int_equal(pointers->initializers[0].value.value, 4);
    assert_true(module->functions[0]->address_taken);
}

static void functions_have_parameters_and_bounds(void **state) {
    const ptx_module *module = *state;
    const ptx_function *helper = module->functions[0], *kernel = module->functions[1];
    assert_true(!helper->defined && !helper->is_kernel && helper->result_count == 1);
    assert_true(kernel->defined && kernel->is_kernel && kernel->parameter_count == 1);
    assert_int_equal(kernel->variables[0]->size, 24);
    assert_int_equal(kernel->variables[0]->alignment, 8);
    assert_int_equal(kernel->max_threads, 256);
}

static void operands_take_every_form(void **state) {
    const ptx_operand *load = instruction(state, 0)->operands;
    assert_string_equal(instruction(state, 0)->mnemonic, "ld.global.v2.u32");
    assert_true(load[0].kind == PTX_LIST && load[0].items[1].kind == PTX_SINK);
    assert_true(load[1].bracketed && (int64_t)load[1].value == -4);
    assert_true(instruction(state, 1)->guard->negated);
    assert_int_equal(instruction(state, 2)->operands[1].value, 0xBFF0000000000000);
    assert_string_equal(instruction(state, 4)->operands[1].name, "%tid.x");
}

static void braces_hide_registers_and_labels(void **state) {
    assert_int_equal(instruction(state, 2)->operands[0].bits, 64);
    assert_int_equal(instruction(state, 4)->operands[0].items[0].bits, 1);
    assert_int_equal(instruction(state, 1)->operands[0].index, 4);
    assert_int_equal(instruction(state, 3)->operands[0].index, 2);
    assert_int_equal(instruction(state, 5)->operands[0].index, 0);
}

static void inlined_lines_lead_back_to_the_source(void **state) {
    const ptx_location *location = instruction(state, 2)->location;
    assert_int_equal(location->line, 30);
    assert_int_equal(location->inlined_at->line, 20);
    assert_int_equal(location->inlined_at->inlined_at->line, 10);
    assert_string_equal(((const ptx_module *)*state)->files[0].path, "/home/café/a.cu");
}

static void a_bad_body_spoils_only_its_own_function(void **state) {
    (void)state;
    ptx_module *module = parse(".entry bad() {\n{ bra nowhere; }\n}\n.entry good() { ret; }");
    assert_null(module->error);
    assert_non_null(strstr(module->functions[0]->error, "nowhere"));
    assert_int_equal(module->functions[1]->instruction_count, 1);
    vgpu_ptx_free(module);
}

static void bad_modules_are_refused_at_their_line(void **state) {
    (void)state;
    const char *texts[] = {"\nnonsense",
                           "\n.global .b8 a[2] = {1, 2, 3};",
                           "\n.entry k() { {",
                           "\n.global .b64 a[4000000000][4000000000];",
                           "\n.local .b8 a;",
                           "\n.shared .b8 a[4294967300];",
                           "\n.entry k(.param .b8 a[4294967300]) { ret; }",
                           "\n.entry k(.param .b8 a[4000000], .param .b8 b[4000000]) { ret; }"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ptx_module *module = parse(texts[i]);
        assert_non_null(module->error);
        assert_memory_equal(module->error, "line 2: ", 8);
        vgpu_ptx_free(module);
    }
}

// Each prefix has memory of its own, so that AddressSanitizer sees a read past its end.
static void a_text_cut_inside_a_kernel_is_an_error(void **state) {
    (void)state;
    size_t start = strstr(SAMPLE, " kernel") - SAMPLE, end = strstr(SAMPLE, "}\n.file") - SAMPLE;
    for (size_t length = start; length <= end; length++) {
        char *prefix = memcpy(malloc(length), SAMPLE, length);
        ptx_module *module = vgpu_ptx_parse(prefix, length);
        free(prefix);
        assert_non_null(module->error);
        vgpu_ptx_free(module);
    }
}

static void units_are_linked_by_name(void **state) {
    (void)state;
    ptx_module *module = parse(
        ".version 8.0\n"
        ".extern .global .u32 counts[]; .global .u32 own;\n"
        ".extern .func later(); .weak .func replaced() { ret; } .weak .func first() { ret; }\n"
        ".visible .entry kernel() { .loc 1 5 1\n"
        "  use counts, own, later, replaced, first; }\n"
        ".file 1 \"a.cu\"\n"
        ".version 8.0\n"
        ".visible .global .u32 counts[3] = {7}; .global .u64 own;\n"
        ".visible .func replaced() { nop; ret; } .weak .func first() { nop; ret; }\n"
        ".visible .func later() { .loc 1 9 1\n"
        "  use counts, own; }\n"
        ".file 1 \"b.cu\"\n"
        ".version 8.0\n"
        ".extern .global .u32 counts[]; .extern .func later();\n");
    assert_null(module->error);
    assert_int_equal(module->function_count, 4);
    assert_int_equal(module->variable_count, 3);
    const ptx_instruction *in_kernel = module->functions[3]->instructions;
    const ptx_instruction *in_later = in_kernel->operands[2].function->instructions;
    assert_ptr_equal(in_kernel->operands[0].variable, in_later->operands[0].variable);
    assert_int_equal(in_kernel->operands[0].variable->size, 12);
    assert_int_equal(in_kernel->operands[0].variable->initializers[0].value.value, 7);
    assert_int_equal(in_kernel->operands[1].variable->size, 4);
    assert_int_equal(in_later->operands[1].variable->size, 8);
    assert_int_equal(in_kernel->operands[3].function->instruction_count, 2);
    assert_int_equal(in_kernel->operands[4].function->instruction_count, 1);
    assert_int_equal(in_kernel->location->file, module->files[0].number);
    assert_int_equal(in_later->location->file, module->files[1].number);
    assert_int_not_equal(module->files[0].number, module->files[1].number);
    vgpu_ptx_free(module);
}

static void units_must_agree_on_what_a_name_is(void **state) {
    (void)state;
    const char *const texts[] = {".extern .func x();\n.version 8.0\n.visible .global .u32 x;",
                                 ".extern .global .u32 x;\n.version 8.0\n.extern .func x();",
                                 ".extern .shared .u32 x;\n.version 8.0\n.visible .global .u32 x;"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ptx_module *module = parse(texts[i]);
        assert_non_null(module->error);
        vgpu_ptx_free(module);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_have_sizes_and_initial_values),
        cmocka_unit_test(functions_have_parameters_and_bounds),
        cmocka_unit_test(operands_take_every_form),
        cmocka_unit_test(braces_hide_registers_and_labels),
        cmocka_unit_test(inlined_lines_lead_back_to_the_source),
        cmocka_unit_test(a_bad_body_spoils_only_its_own_function),
        cmocka_unit_test(bad_modules_are_refused_at_their_line),
        cmocka_unit_test(a_text_cut_inside_a_kernel_is_an_error),
        cmocka_unit_test(units_are_linked_by_name),
        cmocka_unit_test(units_must_agree_on_what_a_name_is),
    };
    return cmocka_run_group_tests(tests, parse_sample, free_sample);
}
