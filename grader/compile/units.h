// The translation units of a staged program, and compiling each into an object file.
#pragma once

#include "compile/tools.h"

typedef struct {
    size_t file; // its number among the staged files
    bool is_spare;
    CompileOptions options;
    bool tried, done; // the first compile has run; so has any second
    ToolResult result;
} Unit;

typedef LIST_OF(Unit) Units;

#define OWNED_UNITS __attribute__((cleanup(units_free))) Units
void units_free(Units *units);

// Adds a unit for each staged source from number `first` on, unless another source includes it.
void units_add(Build *build, size_t first, bool are_spares, Units *units);

// Compiles those that are not done, and stops at one that fails and is no spare. `sources` has the
// text of the staged files.
void units_compile(Build *build, const Sources *sources, Units *units);

// NULL if there is none. A unit that compiles, but is not CUDA as it should be, counts as one.
Unit *units_first_failure(const Units *units, bool among_spares);

// Whether nothing of the student's is part of it.
bool unit_is_instructors(const Build *build, const Unit *unit);

// The object files of those that compiled.
Strings units_objects(const Build *build, const Units *units);
