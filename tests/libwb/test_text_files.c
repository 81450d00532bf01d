#include "support.h"

#include "libwb/formats/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BOM "\xEF\xBB\xBF"

typedef struct {
    const char *content, *result;
} example;

static void check(const char *path, wb_element element, const example *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *result =
            read_as(save(path, examples[i].content, strlen(examples[i].content)), element);
        if (strncmp(examples[i].result, path, strlen(path)) == 0)
            assert_contains(result, examples[i].result);
        else
            assert_string_equal(result, examples[i].result);
    }
}

TEST(raw_files_read_however_they_were_saved) {
    static const example examples[] = {
        {"2\n7\n8\n\n\n", "2: 7 8"},
        {"2\n7\n8", "2: 7 8"},
        {"2\r\n7\r\n8\r\n", "2: 7 8"},
        {"2\r7\r8\r", "2: 7 8"},
        {BOM "2\n7\n8\n", "2: 7 8"},
        {"\n 2 \n7 8\n", "2: 7 8"},
        {"# lab 1, set 3\nInput A\n2\n7\n8\n", "2: 7 8"},
        {"2 2\n1 2 \n\n3  4\n", "2x2: 1 2 3 4"},
        {"2\t2\n1\t2\n3\t4\n", "2x2: 1 2 3 4"},
        {"2 2\n1\n2\n3\n4\n", "2x2: 1 2 3 4"},
        {"2 2\n1 2 3 4\n", "2x2: 1 2 3 4"},
        {"1 4\n1 2 3 4\n", "1x4: 1 2 3 4"},
        {"6\n4.\n.5\n+1\n-2E3\n\u22123\n1e-50\n", "6: 4 0.5 1 -2000 -3 0"},
        {"3\ninf\n-Infinity\nNaN\n", "3: inf -inf nan"},
        {"2\n0,25\n1,500\n", "2: 0.25 1.5"},
        {"0\n", "0:"},
        {"0.5 1 2\n3 4 5\n", "2x3: 0.5 1 2 3 4 5"},
        {"0.5 1 2 ", "1x3: 0.5 1 2"},
    };
    check("a.raw", WB_FLOAT32, examples, COUNT(examples));
}

TEST(bad_raw_files_name_the_line_and_the_cause) {
    static const example examples[] = {
        {"", "a.raw:1: the file is empty"},
        {"hello\n", "a.raw:1: the file has no numbers"},
        {"3\n1\n2\n\n", "a.raw:3: the header promises 3 values, but the file has 2"},
        {"2\r\n1\r\n2\r\n3\r\n4\r\n", "a.raw:4: the header promises 2 values, but the file has 4"},
        {"3\r1\rtwo\r3\r", "a.raw:3: \"two\" is not a number"},
        {"2\n1.5.2\n3\n", "a.raw:2: \"1.5.2\" is not a number"},
        {"2\n1-2\n", "a.raw:2: \"1-2\" is not a number"},
        {"1\n--0\n", "a.raw:2: \"--0\" is not a number"},
        {"1\n0x10\n", "a.raw:2: \"0x10\" is not a number"},
        {"1\n1e50\n", "a.raw:2: 1e50 is out of range for float"},
        {"2000000000\n1\n2\n3\n4\n",
         "a.raw:5: the header promises 2000000000 values, but the file has 4"},
        {"100000 100000\n1\n", "a.raw:1: the header is past the limit of 2147483647 values"},
        {"-2\n1\n2\n", "a.raw:1: the first line must be"},
        {"0.5\n0.25\n", "a.raw:1: the first line must be"},
        {"3 0.5 1 2\n", "a.raw:1: the first line must be"},
        {"1 1 3\n4 5 6\n", "a.raw:1: the first line must be"},
        {"3 2\n1 2 3\n4 5 6\n",
         "a.raw:2: this line of 3 values does not fit the header's rows of 2"},
        {"2 3\n1 2\n3 4 5 6\n", "a.raw:3: this line of 4 values does not fit"},
        {"2\n1,500\n2,250\n",
         "a.raw:2: a comma here could be a decimal mark or separate thousands"},
    };
    check("a.raw", WB_FLOAT32, examples, COUNT(examples));
}

TEST(tables_read_as_spreadsheets_save_them) {
    static const char *const contents[] = {
        "0.25,1\n2,3\n",
        "0.25,1\r\n2,3",
        "0.25,1\r2,3\r",
        (BOM "0.25,1\n2,3\n"),
        "0,25;1\n2;3\n",
        "\"0.25\",\"1\"\n\"2\",\"3\"\n",
        "\"0,25\",1\n2,3\n",
        "x,y\n0.25,1\n2,3\n",
        "Mask 2 x 2;\n\nx1;x2\n0,25;1\n2;3\n",
        "# made 2024, 1 May\n0.25,1\n2,3\n",
        "sep=;\n0,25;1\n2;3\n",
        (BOM "\"sep=|\"\r\n0.25|1\r\n2|3\r\n"),
        "0.25,1,\n2,3,\n",
        ",\n0.25,1\n\n2,3\n,,\n",
        "0.25\t1\n2\t3\n",
        "0,25\t1\t\n2\t3\n",
        " 0.25 , 1\n2,\t3 \n",
        "0.25 1\n2   3\n",
        "\u5217\u4e00,\u00e9\n0.25,1\n2,3\n",
    };
    for (size_t i = 0; i < COUNT(contents); i++) {
        example table = {contents[i], "2x2: 0.25 1 2 3"};
        check("a.csv", WB_FLOAT32, &table, 1);
        check("A.TSV", WB_FLOAT32, &table, 1);
    }
    static const example others[] = {
        {"1,2,3,4", "1x4: 1 2 3 4"},
        {"Run 1\n1\n2\n", "2x1: 1 2"},
        {"1,234\n5,678\n", "2x2: 1 234 5 678"},
        {"1,234;5\n", "1x2: 1.234 5"},
        {"\"1,234.5\",\"2,000\"\n", "1x2: 1234.5 2000"},
        {"sep=,\n1,05\n", "1x2: 1 5"},
        {"nan,inf\n1,2\n", "2x2: nan inf 1 2"},
    };
    check("a.csv", WB_FLOAT32, others, COUNT(others));
}

TEST(doubtful_tables_are_refused) {
    static const example examples[] = {
        {"", "a.csv:1: the file has no numbers"},
        {"1,2,3\n4,,6\n", "a.csv:2: a cell is empty"},
        {",2,3\n4,5,6\n", "a.csv:1: a cell is empty"},
        {"1,\"\",3\n", "a.csv:1: a cell is empty"},
        {"1,2,3\n4,5,\n", "a.csv:2: this row has 2 values, but the rows above have 3"},
        {"1,2\n3,4,5\n", "a.csv:2: this row has 3 values, but the rows above have 2"},
        {"l,2\n3,4\n", "a.csv:1: \"l\" is not a number"},
        {"1,2\nTotal,4\n", "a.csv:2: \"Total\" is not a number"},
        {"#DIV/0!,2\n3,4\n", "a.csv:1: \"#DIV/0!\" is not a number"},
        {"N/A\n3\n", "a.csv:1: \"N/A\" is not a number"},
        {"$5\n3\n", "a.csv:1: \"$5\" is not a number"},
        {"\uff15\n3\n", "a.csv:1: \"\uff15\" is not a number"},
        {"about 0.5\n3\n", "a.csv:1: this line has both words and numbers"},
        {"x 2 3\n4 5 6\n", "a.csv:1: this line has both words and numbers"},
        {",a,b\n0,1.5,2\n1,3,4\n", "a.csv:1: the first column has no title"},
        {"1,05\n2,5\n", "a.csv:1: this could be two columns, or one with a decimal comma"},
        {"\"1,234\",2\n", "a.csv:1: a comma here could be a decimal mark"},
        {"1.234;0,5\n", "a.csv:1: \"0,5\" has a comma, and the file has points too"},
    };
    check("a.csv", WB_FLOAT32, examples, COUNT(examples));
}

TEST(integers_are_exact_or_refused) {
    static const example examples[] = {
        {"4\n1e+06\n4.\n-7.00\n16777217\n", "4: 1000000 4 -7 16777217"},
        {"2\n2147483647\n-2147483648\n", "2: 2147483647 -2147483648"},
        {"1\n0.5\n", "a.raw:2: 0.5 is not a whole number"},
        {"1\nnan\n", "a.raw:2: nan is not a whole number"},
        {"1\n2147483648\n", "a.raw:2: 2147483648 is out of range for int"},
        {"1\n99999999999999999999\n", "a.raw:2: 99999999999999999999 is out of range for int"},
    };
    check("a.raw", WB_INT32, examples, COUNT(examples));
    check("a.raw", WB_UINT32, &(example){"1\n4294967295\n", "1: 4294967295"}, 1);
    check("a.raw", WB_UINT32, &(example){"1\n-1\n", "a.raw:2: -1 is out of range for unsigned"}, 1);
}

// Numbers a hair from half way between two floats are where a short cut would show.
TEST(floats_are_rounded_as_strtof_rounds_them) {
    for (uint64_t round = 0, seed = 1; round < 20000; round++) {
        float below = ldexpf((float)(next_random(&seed) >> 40), (int)(round % 260) - 160);
        double half_way = ((double)below + nextafterf(below, INFINITY)) / 2;
        char text[64];
        int length = snprintf(text, sizeof text, "%.*g", 6 + (int)(round % 17),
                              round % 2 ? half_way : -half_way);
        float parsed, wanted = strtof(text, NULL);
        assert_ptr_equal(wb_parse_float(text, text + length, &parsed), text + length);
        assert_memory_equal(&parsed, &wanted, sizeof wanted);
    }
}

TEST(a_line_may_be_any_length) {
    enum { VALUES = 40000 };
    FILE *file = fopen("long.raw", "w");
    fprintf(file, "1 %d\n", VALUES);
    for (int i = 0; i < VALUES; i++)
        fprintf(file, "%d ", i);
    fclose(file);
    wb_array array;
    assert_true(wb_read("long.raw", WB_INT32, &array, &(wb_error){0}));
    assert_int_equal(array.columns, VALUES);
    for (int i = 0; i < VALUES; i++)
        assert_int_equal(wb_array_integer_at(&array, i), i);
    wb_array_free(&array);
}

TEST(wide_encodings_are_named) {
    assert_contains(read_as(save("a.raw", BYTES("\xFF\xFE\x31\0\n\0\x37\0")), WB_FLOAT32),
                    "UTF-16");
    assert_contains(read_as(save("a.csv", BYTES("\0\x31\0,\0\x32")), WB_FLOAT32), "UTF-16");
    assert_contains(
        read_as(save("a.csv", BYTES("\xFF\xFE\0\0\x31\0\0\0\n\0\0\0\x32\0\0\0")), WB_FLOAT32),
        "UTF-32");
}

TEST(text_and_flag_files) {
    wb_array text;
    wb_error error;
    assert_true(wb_read_text(save("a.txt", BYTES(BOM "a b\r\n")), &text, &error));
    assert_int_equal(text.rows, 5);
    assert_string_equal(text.data, "a b\r\n");
    wb_array_free(&text);
    int flag;
    assert_true(wb_read_flag(save("a.raw", BYTES(BOM " 3\r\n")), &flag, &error));
    assert_int_equal(flag, 3);
    assert_false(wb_read_flag(save("a.raw", BYTES("1\n3\n")), &flag, &error));
    assert_string_equal(error.message, "a.raw:2: a flag file holds 1 value, but this has 2");
}

TEST(what_is_not_a_data_file_is_refused) {
    assert_contains(read_as("none.raw", WB_FLOAT32), "none.raw: cannot read it: No such file");
    assert_contains(read_as(save("a.xlsx", BYTES("1")), WB_FLOAT32), "the extension must be .raw");
    assert_int_equal(mkfifo("pipe.raw", 0600), 0);
    assert_contains(read_as("pipe.raw", WB_FLOAT32), "not a plain file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(raw_files_read_however_they_were_saved),
        cmocka_unit_test(bad_raw_files_name_the_line_and_the_cause),
        cmocka_unit_test(tables_read_as_spreadsheets_save_them),
        cmocka_unit_test(doubtful_tables_are_refused),
        cmocka_unit_test(integers_are_exact_or_refused),
        cmocka_unit_test(floats_are_rounded_as_strtof_rounds_them),
        cmocka_unit_test(a_line_may_be_any_length),
        cmocka_unit_test(wide_encodings_are_named),
        cmocka_unit_test(text_and_flag_files),
        cmocka_unit_test(what_is_not_a_data_file_is_refused),
    };
    return RUN_TESTS(tests);
}
