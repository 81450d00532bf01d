// What a confined compiler or program is given of this machine's toolchain. Environment modules
// put that in folders of their own, which only PATH, LD_LIBRARY_PATH and the like lead to.
#pragma once

#include "compile/machine.h"

// What a confined compiler or program may read: the toolchain, and our headers and libraries.
void toolchain_readable(const Machine *machine, Strings *paths);
// Adds the NAME=value of each search path that a confined compiler needs, but for CPATH.
void toolchain_environment(const Machine *machine, Strings *environment);
// The folders on one of our own search paths that may be passed on.
void toolchain_header_folders(const char *variable, Strings *folders);
void toolchain_library_folders(const char *variable, Strings *folders);
