#include "libwb/report/json.h"

#include "libwb/formats/number.h"

static void break_line(const wb_json *json) {
    if (json->one_line)
        return;
    putc_unlocked('\n', json->out);
    for (int i = 0; i < json->depth; i++)
        putc_unlocked(' ', json->out);
}

static void begin_item(wb_json *json, const char *key) {
    if (json->has_items)
        fputs_unlocked(json->one_line ? ", " : ",", json->out);
    if (json->depth > 0)
        break_line(json);
    json->has_items = true;
    if (key) {
        putc_unlocked('"', json->out);
        fputs_unlocked(key, json->out);
        fputs_unlocked("\": ", json->out);
    }
}

void wb_json_open(wb_json *json, const char *key, char bracket) {
    if (json->depth == 0)
        flockfile(json->out);
    begin_item(json, key);
    putc_unlocked(bracket, json->out);
    json->depth++;
    json->has_items = false;
}

void wb_json_close(wb_json *json, char bracket) {
    json->depth--;
    if (json->has_items)
        break_line(json);
    putc_unlocked(bracket, json->out);
    json->has_items = json->depth > 0;
    if (json->depth == 0) {
        putc_unlocked('\n', json->out);
        funlockfile(json->out);
    }
}

// The length of the character at `bytes`, or 0 if it is overlong, a surrogate or no character.
static size_t utf8_length(const unsigned char *bytes, size_t available) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = bytes[0] >= 0xF8   ? 0
                    : bytes[0] >= 0xF0 ? 4
                    : bytes[0] >= 0xE0 ? 3
                    : bytes[0] >= 0xC0 ? 2
                                       : 0;
    if (length == 0 || length > available)
        return 0;
    uint32_t code = bytes[0] & 0x7F >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    return code >= least[length] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11 ? length : 0;
}

static void put_ascii(FILE *out, unsigned char byte) {
    if (byte == '"' || byte == '\\')
        putc_unlocked('\\', out);
    if (byte >= ' ')
        putc_unlocked(byte, out);
    else if (byte == '\n' || byte == '\t')
        fputs_unlocked(byte == '\n' ? "\\n" : "\\t", out);
    else
        fprintf(out, "\\u%04x", byte);
}

void wb_json_text(wb_json *json, const char *key, wb_text text) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    begin_item(json, key);
    putc_unlocked('"', json->out);
    for (size_t i = 0, length; i < text.length; i += length ? length : 1) {
        length = utf8_length(bytes + i, text.length - i);
        if (length)
            fwrite_unlocked(bytes + i, 1, length, json->out);
        else if (bytes[i] < 0x80)
            put_ascii(json->out, bytes[i]);
        else
            fputs_unlocked("\\ufffd", json->out);
    }
    putc_unlocked('"', json->out);
}

void wb_json_integer(wb_json *json, const char *key, int64_t value) {
    char text[WB_NUMBER_SIZE];
    begin_item(json, key);
    fwrite_unlocked(text, 1, wb_print_integer(text, value) - text, json->out);
}

void wb_json_bool(wb_json *json, const char *key, bool value) {
    begin_item(json, key);
    fputs_unlocked(value ? "true" : "false", json->out);
}
