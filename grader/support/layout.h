// Where wb's own files are: beside the command in a build tree, above it once installed.
#pragma once

// The absolute path of the command itself, and of, say, "include" or "lib/libwb.a". The caller
// frees them.
char *layout_command(void);
char *layout_path(const char *relative);
