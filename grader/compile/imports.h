// In C++, wbImport gives an object that becomes whichever pointer it is cast to. The original gave
// a void *, so programs also hand it to reinterpret_cast and `auto *`, which take no object.
// These edits mend just those places, and leave every other line meaning what it did.
#pragma once

// What goes before the operand of each reinterpret_cast. The comma is the built-in one for any
// operand but an import, which it turns into a void *.
#define IMPORTS_MARK "wbPlain(), "

// Declares that comma. It goes before each source's first line.
extern const char IMPORTS_PRELUDE[];

// The edited text, with its lines where they were.
char *imports_adapt(const char *text);
