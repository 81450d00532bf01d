#include "compile/architecture.h"

#include "protocol/profile.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static bool read_target(const char *word, Architecture *newest) {
    // Code for link-time optimisation is made from a compute_N, which is named beside it.
    if (text_matches(word, "^(|arch|code|native|all|all-major|lto_[0-9]+[a-z]?)$"))
        return true;
    const int number = vgpu_parse_architecture(word);
    const char last = word[strlen(word) - 1];
    if (!number)
        return false;
    if (number > newest->number)
        *newest = (Architecture){.number = number, .oldest = newest->oldest};
    if (number == newest->number && islower((unsigned char)last))
        newest->suffix[0] = last;
    if (!newest->oldest || number < newest->oldest)
        newest->oldest = number;
    return true;
}

bool architecture_read(const char *value, Architecture *newest) {
    OWNED char *words = text_copy(value);
    bool understood = true;
    for (char *rest = words, *word; (word = strsep(&rest, "=,[] \\\"'"));)
        understood &= read_target(word, newest);
    return understood;
}

char *architecture_name(int number, Architecture named) {
    return text_format("%d%s", number, number == named.number ? named.suffix : "");
}
