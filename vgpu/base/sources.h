// The copy of its sources that wb links into a program: a name and a text for each file, each
// ending with a NUL. An empty name ends the list.
#ifndef VGPU_BASE_SOURCES_H
#define VGPU_BASE_SOURCES_H

// The name that the author knows, for a path that the compiler recorded; NULL if none matches, or
// if `sources` is NULL.
const char *vgpu_find_source(const char *sources, const char *path);

const char *vgpu_source_text(const char *name);
const char *vgpu_next_source(const char *name);

#endif
