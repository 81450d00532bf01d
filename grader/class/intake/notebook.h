// The work in a Jupyter notebook: the cells that start with `%%wb ASSIGNMENT`.
#pragma once

#include "assignment/assignment.h"

typedef struct {
    const char *name; // "cell-3.cu" for the notebook's third cell
    const char *text; // the %%wb line is left blank, so that lines keep their numbers
} NotebookCell;
typedef LIST_OF(NotebookCell) NotebookCells;

// If there is none, `why_not` ends a sentence that starts with the file's name.
NotebookCells notebook_cells(const char *path, const Assignment *assignment, Arena *arena,
                             Failure *why_not);
