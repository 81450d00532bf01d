// Joins values into text as a C++ stream would, and writes the log.
#include "libwb/program/message.h"

#include "libwb/formats/number.h"
#include "libwb/program/session.h"
#include "libwb/report/json.h"

enum { STREAM_PRECISION = 6 };

static char *text_of(wbMessage_t *message) {
    return message->wbLong ? message->wbLong : message->wbShort;
}

void wbMessage_begin(wbMessage_t *wbText, const char *wbSeparator) {
    wbText->wbLong = NULL;
    wbText->wbLength = 0;
    wbText->wbCapacity = sizeof wbText->wbShort;
    wbText->wbSeparator = wbSeparator;
}

static void append(wbMessage_t *message, const char *bytes, size_t length) {
    if (length > message->wbCapacity - message->wbLength) {
        message->wbCapacity = 2 * (message->wbLength + length);
        char *longer = malloc(message->wbCapacity);
        if (!longer)
            wb_die("there is no memory for a message of %zu bytes", message->wbLength + length);
        memcpy(longer, text_of(message), message->wbLength);
        free(message->wbLong);
        message->wbLong = longer;
    }
    memcpy(text_of(message) + message->wbLength, bytes, length);
    message->wbLength += length;
}

void wbMessage_addBytes(wbMessage_t *wbText, const char *wbBytes, size_t wbLength) {
    const char *separator = wbText->wbSeparator;
    if (separator && wbText->wbLength && text_of(wbText)[wbText->wbLength - 1] != *separator)
        append(wbText, separator, strlen(separator));
    append(wbText, wbBytes, wbLength);
}

void wbMessage_addString(wbMessage_t *wbText, const char *wbValue) {
    wb_text text = wb_text_of(wbValue ? wbValue : "(null)");
    wbMessage_addBytes(wbText, text.bytes, text.length);
}

void wbMessage_addChar(wbMessage_t *wbText, char wbValue) {
    wbMessage_addBytes(wbText, &wbValue, 1);
}

void wbMessage_addBool(wbMessage_t *wbText, bool wbValue) {
    wbMessage_addString(wbText, wbValue ? "True" : "False");
}

void wbMessage_addSigned(wbMessage_t *wbText, long long wbValue) {
    char text[WB_NUMBER_SIZE];
    wbMessage_addBytes(wbText, text, wb_print_integer(text, wbValue) - text);
}

void wbMessage_addUnsigned(wbMessage_t *wbText, unsigned long long wbValue) {
    char text[WB_NUMBER_SIZE];
    wbMessage_addBytes(wbText, text, snprintf(text, sizeof text, "%llu", wbValue));
}

void wbMessage_addReal(wbMessage_t *wbText, double wbValue) {
    char text[WB_NUMBER_SIZE];
    wbMessage_addBytes(wbText, text, wb_print_rounded(text, wbValue, STREAM_PRECISION) - text);
}

void wbMessage_addPointer(wbMessage_t *wbText, const volatile void *wbValue) {
    char text[WB_NUMBER_SIZE];
    wbMessage_addBytes(wbText, text, snprintf(text, sizeof text, "%#zx", (size_t)wbValue));
}

void wb_message_end(wbMessage_t *message) {
    free(message->wbLong);
}

char *wbMessage_take(wbMessage_t *wbText) {
    char *string = strndup(text_of(wbText), wbText->wbLength);
    if (!string)
        wb_die("there is no memory for a path");
    wb_message_end(wbText);
    return string;
}

wb_entry wb_message_entry(wb_entry_type type, unsigned category, wbPlace_t place,
                          wbMessage_t *message) {
    return (wb_entry){{.type = type, .category = category, .line = place.wbLine},
                      wb_text_of(place.wbFile),
                      wb_text_of(place.wbFunction),
                      {text_of(message), message->wbLength}};
}

void wbLog_write(wbLogLevel_t wbLevel, wbPlace_t wbWhere, wbMessage_t *wbText) {
    static uint32_t logged;
    wb_entry entry = wb_message_entry(WB_ENTRY_LOG, wbLevel, wbWhere, wbText);
    wb_session *session = wb_session_lock();
    entry.facts.id = (int32_t)logged++;
    entry.facts.time = wb_now();
    if (session->live)
        session->live->log(session->id, &entry);
    else
        wb_journal_append(&session->journal, &entry);
    wb_session_unlock();
    wb_message_end(wbText);
}
