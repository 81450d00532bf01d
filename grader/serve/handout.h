// An assignment's handout, from Markdown to HTML that can be put into the page.
#pragma once

#include "assignment/assignment.h"

// HTML in the handout stays text. Pictures are fetched from `picture_address`, with their name
// appended. The caller frees the text.
char *handout_html(const Assignment *assignment, const char *picture_address, Failure *failure);
