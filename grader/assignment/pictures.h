// The pictures that a handout shows, which go wherever it goes.
#pragma once

#include "assignment/assignment.h"

// The media type that goes with a picture's name, or NULL if it is no picture's.
const char *picture_type(const char *name);

// The files that the handout shows or links to as pictures, named from the handout's folder.
Strings pictures_of_handout(const Assignment *assignment);

// The file behind such a name. NULL unless it is a picture that students may see: one in the
// assignment's folder or the handout's, and no secret.
char *picture_find(const Assignment *assignment, const char *name, Failure *failure);

// Copies them for a handout that lies at `place` in `folder`, and overwrites nothing. One that
// cannot go there is named on stderr, and is no failure.
bool pictures_copy(const Assignment *assignment, const Strings *names, const char *folder,
                   const char *place, Failure *failure);
