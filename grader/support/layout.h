// Where wb's own files are: beside the command in a build tree, above it once installed.
#pragma once

// The absolute path of, say, "include" or "lib/libwb.a". The caller frees it.
char *layout_path(const char *relative);
