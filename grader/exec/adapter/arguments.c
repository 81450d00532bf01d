// Arguments that a tool is given in a file or a variable.
#include "exec/adapter/adapter.h"
#include "support/files.h"

#include <ctype.h>

enum { LARGEST_FILE = 64 << 20 };

void arguments_split(const char *text, Strings *words) {
    OWNED char *word = text_copy(text);
    for (;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (!*text)
            return;
        int length = 0;
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                word[length++] = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                word[length++] = *text;
        }
        strings_add(words, "%.*s", length, word);
    }
}

bool arguments_read(const char *path, Strings *words) {
    OWNED char *text = file_read(path, LARGEST_FILE, NULL, &(Failure){0});
    if (text)
        arguments_split(text, words);
    return text != NULL;
}
