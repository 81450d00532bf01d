// Chooses among the other sources that a student handed in, when the program lacks something.
// Old versions and other labs lie among them, so only the likeliest are taken at a time.
#pragma once

#include "compile/stage.h"

// Whether the code of any spare has one of the symbols' names.
bool spares_mention(const Submission *submission, const Strings *symbols);

// Stages the spares that most likely define one of the symbols. Returns false if none is left.
bool spares_stage_likeliest(Staged *staged, const Strings *undefined_symbols);
