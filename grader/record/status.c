#include "record/status.h"

#include <string.h>

const Status STATUS_PRECEDENCE[STATUS_COUNT] = {
    STATUS_GRADER_ERROR, STATUS_UNSUPPORTED, STATUS_COMPILE_ERROR, STATUS_CRASHED,
    STATUS_TIMEOUT,      STATUS_LIMIT,       STATUS_NO_SOLUTION,   STATUS_WRONG_ANSWER,
    STATUS_DEFECT,       STATUS_RULE_UNMET,  STATUS_PASSED,        STATUS_SKIPPED,
};

static const struct {
    const char *name, *headline;
} WORDS[STATUS_COUNT] = {
    [STATUS_GRADER_ERROR] = {"grader-error", "wb itself failed, so there is no score"},
    [STATUS_UNSUPPORTED] = {"unsupported", "wb cannot judge this program, so there is no score"},
    [STATUS_COMPILE_ERROR] = {"compile-error", "The program does not build"},
    [STATUS_CRASHED] = {"crashed", "The program crashed"},
    [STATUS_TIMEOUT] = {"timeout", "The program did not end in time"},
    [STATUS_LIMIT] = {"limit", "The program went past a limit"},
    [STATUS_NO_SOLUTION] = {"no-solution", "The program gave no answer"},
    [STATUS_WRONG_ANSWER] = {"wrong-answer", "The answer is wrong"},
    [STATUS_DEFECT] = {"defect", "Right answers, but the program has a bug"},
    [STATUS_RULE_UNMET] = {"rule-unmet", "Right answers, but not by the method taught"},
    [STATUS_PASSED] = {"passed", "Everything is right"},
    [STATUS_SKIPPED] = {"skipped", "Not run"},
};

const char *status_name(Status status) {
    return WORDS[status].name;
}

Status status_named(const char *name) {
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (strcmp(WORDS[status].name, name) == 0)
            return status;
    return STATUS_COUNT;
}

const char *status_headline(Status status) {
    return WORDS[status].headline;
}

bool status_is_ours(Status status) {
    return status == STATUS_GRADER_ERROR || status == STATUS_UNSUPPORTED;
}

bool status_has_right_answer(Status status) {
    return status == STATUS_PASSED || status == STATUS_DEFECT || status == STATUS_RULE_UNMET;
}

bool status_is_students_fault(Status status) {
    return status != STATUS_PASSED && status != STATUS_SKIPPED && !status_is_ours(status);
}

const char *status_tone(Status status) {
    if (status == STATUS_PASSED)
        return "good";
    if (!status_is_students_fault(status))
        return "idle";
    return status_has_right_answer(status) ? "warn" : "bad";
}

int status_exit_code(Status status) {
    if (status == STATUS_PASSED)
        return 0;
    return status_is_ours(status) ? 2 : 1;
}
