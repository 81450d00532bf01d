#include "support/text.h"

#include "unit.h"

#include <locale.h>
#include <stdlib.h>

TEST(keeps_text_and_replaces_the_rest) {
    const char bytes[] = "é\t漢\r\n\033[2J\0\xff\xc2\x9b";
    OWNED char *text = text_printable(bytes, sizeof bytes - 1);
    assert_string_equal(text, "é\t漢\n\uFFFD[2J\uFFFD\uFFFD\uFFFD");
}

TEST(any_bytes_become_utf8_without_escapes) {
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    unsigned seed = 1;
    for (int i = 0; i < 2000; i++) {
        char bytes[32];
        for (size_t k = 0; k < sizeof bytes; k++)
            bytes[k] = (char)rand_r(&seed);
        OWNED char *text = text_printable(bytes, sizeof bytes);
        OWNED char *again = text_printable(text, strlen(text));
        assert_int_not_equal(mbstowcs(NULL, text, 0), (size_t)-1);
        assert_null(strchr(text, '\033'));
        assert_string_equal(again, text);
    }
}

TEST(quotes_words_for_a_shell) {
    static const char *const words[][2] = {
        {"lab/mp1.cu", "lab/mp1.cu"}, {"", "''"}, {"it's $HOME", "'it'\\''s $HOME'"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        OWNED char *quoted = text_shell_word(words[i][0]);
        assert_string_equal(quoted, words[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_text_and_replaces_the_rest),
        cmocka_unit_test(any_bytes_become_utf8_without_escapes),
        cmocka_unit_test(quotes_words_for_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
