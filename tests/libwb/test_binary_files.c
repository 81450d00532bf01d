#include "support.h"

#include <png.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *picture(const char *bytes, size_t size) {
    return read_as(save("a.ppm", bytes, size), WB_FLOAT32);
}

#define assert_picture(literal, result) assert_string_equal(picture(BYTES(literal)), result)
#define assert_refused(literal, cause) assert_contains(picture(BYTES(literal)), cause)

TEST(netpbm_headers_take_any_layout) {
    const char *result = "1x1x3: 0 0.2 1";
    assert_picture("P6\n1 1\n255\n\0\x33\xFF", result);
    assert_picture("P6 1 1 255 \0\x33\xFF", result);
    assert_picture("P6\n1\n1\n255\n\0\x33\xFF\n", result);
    assert_picture("P6\n1 1\n255\n\0\x33\xFFx", result);
    assert_picture("P6#a\n#b\n1#c\n\t1 #d\n255#e\n\0\x33\xFF", result);
    assert_picture("P6\n1 1\n255\n# late\n\0\x33\xFF", result);
    assert_picture("P6\r\n#a\r\n1 1\r\n255\r\n\0\x33\xFF", result);
    assert_picture("P6\n1 1\n255 \n\0\x33\xFF", result);
    assert_picture("P6 1 1 255\n\0\x33\xFFP6 1 1 255\nabc", result);
}

TEST(pixels_that_look_like_header_stay_pixels) {
    assert_picture("P5 2 1 50\n\n ", "1x2x1: 0.2 0.64");
    assert_picture("P5 2 1 50\n\n \n", "1x2x1: 0.2 0.64");
    assert_picture("P5 2 1 50\n#\n\n", "1x2x1: 0.7 0.2");
    assert_picture("P5 2 1 50 \n\n", "1x2x1: 0.2 0.2");
    assert_picture("P5 2 1 50\r\n\n", "1x2x1: 0.2 0.2");
}

TEST(every_netpbm_kind_is_read) {
    assert_picture("P1\n3 1\n0 10", "1x3x1: 1 0 1");
    assert_picture("\xEF\xBB\xBFP2\r\n1 2\r\n10\r\n2 #c\r\n10\r\n", "2x1x1: 0.2 1");
    assert_picture("P3 1 1 1000 0 200 1000", "1x1x3: 0 0.2 1");
    assert_picture("P4\n2 2\n\x80\x40", "2x2x1: 0 1 1 0");
    assert_picture("P5\n2 1\n65535\n\x33\x33\xFF\xFF", "1x2x1: 0.2 1");
    assert_picture("P5\n1 1\n1000\n\x01\xF4", "1x1x1: 0.5");
    assert_picture("P6\n1 1\n255\n0 51 255\n", "1x1x3: 0 0.2 1");
    assert_picture("S6\n#c\n1 2 2\n1\n\0\x07\x80\xFF", "2x1x2: 0 7 128 255");
    assert_string_equal(read_as(save("a.PGM", BYTES("P5 1 1 255 \x33")), WB_FLOAT32), "1x1x1: 0.2");
}

TEST(damaged_netpbm_is_refused) {
    assert_refused("", "a.ppm:1: it is not a Netpbm image");
    assert_refused("P6\n2 ", "a.ppm:2: the file is truncated: the height is missing");
    assert_refused("P6\n0 1\n255\n", "a.ppm:2: the width must be a whole number from 1");
    assert_refused("P6\n2 1\n255\nabcde",
                   "truncated: the header promises 6 bytes of pixels, but it has 5");
    assert_refused("P5\n2 1\n255\nabcdef",
                   "too long: the header promises 2 bytes of pixels, but it has 6");
    assert_refused("P5\r\n2 1\r\n255\r\na", "truncated");
    assert_refused("P5\r\n2 1\r\n255\r\n\r\na", "too long");
    assert_refused("P5\n40000 40000\n255\na", "truncated");
    assert_refused("P6\n99999 99999\n255\na", "past the limit");
    assert_refused("P5\n1 1\n9\na", "a pixel of 97 is over the maximum of 9");
    assert_refused("P2\n2 1\n9\n1\n10\n",
                   "a.ppm:5: a pixel's value must be a whole number from 0 to 9");
    assert_refused("P2\n2 2\n9\n1 2 3\n", "truncated");
    assert_refused("P2\n1 1\n9\n1 2\n", "a.ppm:4: there are more values");
}

static const char *save_png(png_uint_32 format, const void *pixels, const void *palette) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = 2,
                       .height = 1,
                       .format = format,
                       .colormap_entries = palette ? 2 : 0};
    assert_true(png_image_write_to_file(&image, "a.png", 0, pixels, 0, palette));
    return read_as("a.png", WB_FLOAT32);
}

TEST(png_keeps_its_channels_and_depth) {
    assert_string_equal(save_png(PNG_FORMAT_GRAY, "\x33\xFF", NULL), "1x2x1: 0.2 1");
    assert_string_equal(save_png(PNG_FORMAT_GA, "\x33\xFF\0\x33", NULL), "1x2x2: 0.2 1 0 0.2");
    assert_string_equal(save_png(PNG_FORMAT_LINEAR_Y, (uint16_t[]){13107, 65535}, NULL),
                        "1x2x1: 0.2 1");
    assert_string_equal(save_png(PNG_FORMAT_RGB_COLORMAP, "\1\0", "\0\0\0\xFF\x33\0"),
                        "1x2x3: 1 0.2 0 0 0 0");
    assert_int_equal(truncate("a.png", 80), 0);
    assert_contains(read_as("a.png", WB_FLOAT32),
                    "a.png: it is not a readable PNG: the file is truncated");
    assert_contains(read_as(save("a.png", BYTES("P5 1 1 255 a")), WB_FLOAT32), "Not a PNG");
}

static const char *save_npy(const char *code, const char *order, const char *shape,
                            const char *values, size_t size) {
    char bytes[256] = "\x93NUMPY\1";
    bytes[8] = (char)sprintf(bytes + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': %s}\n",
                             code, order, shape);
    memcpy(bytes + 10 + bytes[8], values, size);
    return read_as(save("a.npy", bytes, 10 + bytes[8] + size), WB_INT32);
}

TEST(npy_in_any_order_and_type) {
    assert_string_equal(save_npy("|u1", "False", "(2, 3)", BYTES("\1\2\3\4\5\6")),
                        "2x3: 1 2 3 4 5 6");
    assert_string_equal(save_npy("|u1", "True", "(2, 3)", BYTES("\1\4\2\5\3\6")),
                        "2x3: 1 2 3 4 5 6");
    assert_string_equal(save_npy("|i1", "True", "(1, 2, 2)", BYTES("\1\3\2\xFF")),
                        "1x2x2: 1 2 3 -1");
    assert_string_equal(save_npy(">i2", "False", "(2,)", BYTES("\1\0\xFF\xFE")), "2: 256 -2");
    assert_string_equal(save_npy("<f4", "False", "()", BYTES("\0\0\x80\x3F")), "1: 1");
}

TEST(damaged_npy_is_refused) {
    assert_contains(save_npy("<f4", "False", "()", BYTES("\0\0\0\x3F")),
                    "value 0 is 0.5, which no int can hold");
    assert_contains(save_npy("|u1", "False", "(2000000000,)", BYTES("\1")),
                    "promises 2000000000 values, but the file has 1");
    assert_contains(save_npy("|O", "False", "(1,)", BYTES("\1")), "its dtype must be");
    assert_contains(save_npy("|u1", "False", "(1, 1, 1, 1)", BYTES("\1")), "at most three");
    assert_contains(save_npy("<u8", "False", "()", BYTES("\0\0\0\0\0\0\0\x80")), "out of range");
}

TEST(an_npy_of_bytes_is_a_picture) {
    save_npy("|u1", "False", "(1, 2)", BYTES("\x33\xFF"));
    wb_array image;
    assert_true(wb_read_image("a.npy", &image, &(wb_error){0}));
    assert_string_equal(describe(&image), "1x2x1: 0.2 1");
    assert_int_equal(image.content, WB_PICTURE);
    wb_array_free(&image);
}

TEST(an_answer_may_not_be_a_link) {
    save_npy("|u1", "False", "(1,)", BYTES("\1"));
    assert_int_equal(symlink("a.npy", "link.npy"), 0);
    wb_array answer;
    assert_false(wb_read_answer("link.npy", &answer, &(wb_error){0}));
    assert_true(wb_read_answer("a.npy", &answer, &(wb_error){0}));
    assert_int_equal(answer.element, WB_UINT8);
    wb_array_free(&answer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(netpbm_headers_take_any_layout),
        cmocka_unit_test(pixels_that_look_like_header_stay_pixels),
        cmocka_unit_test(every_netpbm_kind_is_read),
        cmocka_unit_test(damaged_netpbm_is_refused),
        cmocka_unit_test(png_keeps_its_channels_and_depth),
        cmocka_unit_test(npy_in_any_order_and_type),
        cmocka_unit_test(damaged_npy_is_refused),
        cmocka_unit_test(an_npy_of_bytes_is_a_picture),
        cmocka_unit_test(an_answer_may_not_be_a_link),
    };
    return RUN_TESTS(tests);
}
