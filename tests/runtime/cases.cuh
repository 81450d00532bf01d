// One program holds many cases, because compiling costs more than running.
#pragma once

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Case {
    static inline const Case *latest;
    const Case *earlier = latest;
    const char *name;
    void (*run)(bool fixed);

    Case(const char *name, void (*run)(bool)) : name(name), run(run) {
        latest = this;
    }
};

#define CASE(name)                                                                                 \
    static void name(bool fixed);                                                                  \
    static const Case case_##name(#name, name);                                                    \
    static void name([[maybe_unused]] bool fixed)

int main(int argc, char **argv) {
    const Case *chosen = Case::latest;
    while (strcmp(chosen->name, argv[1]) != 0)
        chosen = chosen->earlier;
    chosen->run(argc > 2);
}
