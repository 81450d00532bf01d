#include "commands/inquiry_options.h"

#include "commands/options.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Reads "3", "3,1" or "(3, 1, 0)", as wb prints them. Gives how many numbers there were.
static int read_numbers(const char *option, const char *text, int most, int numbers[]) {
    int count = 0;
    const char *at = text ? text + strspn(text, "( ") : NULL;
    while (at && count < most && isdigit((unsigned char)*at)) {
        char *end;
        unsigned long long number = strtoull(at, &end, 10);
        if (number > INT_MAX)
            break;
        numbers[count++] = (int)number;
        if (end[strspn(end, ") ")] == '\0')
            return count;
        at = end + strspn(end, " ");
        if (*at != ',')
            break;
        at += 1 + strspn(at + 1, " ");
    }
    if (text)
        option_refuse(option, most == 1 ? "a number from 1" : "one to three numbers, such as 3,1",
                      text);
    return 0;
}

Inquiry inquiry_from_options(const InquiryOptions *options) {
    Inquiry inquiry = {.thread.kernel = options->kernel};
    inquiry.has_thread = options->kernel || options->launch || options->block || options->thread;
    inquiry.trace = options->trace || inquiry.has_thread;
    read_numbers("--block", options->block, 3, inquiry.thread.block);
    read_numbers("--thread", options->thread, 3, inquiry.thread.thread);
    if (read_numbers("--launch", options->launch, 1, &inquiry.thread.launch) &&
        inquiry.thread.launch == 0)
        option_refuse("--launch", "a number from 1", options->launch);
    inquiry.element_axes = read_numbers("--element", options->element, 3, inquiry.element);
    return inquiry;
}
