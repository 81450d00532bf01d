// The files of an assignment that is more than one source: "submit", "provided" and "flags".
#pragma once

#include "assignment/assignment.h"
#include "support/json.h"

// Reads those three keys. The assignment's name and paths must be there already.
bool project_read(const cJSON *json, Assignment *assignment, Failure *failure);

// The names of the files that a student starts from: "submit", or else NAME.cu.
Strings project_file_names(const Assignment *assignment);
// Where the skeleton or the solution, `part`, has its file for one of those names. It may not
// exist. The caller frees it.
char *project_file_in(const char *part, const char *name);
// The skeleton's files that exist.
Strings project_skeleton_files(const Assignment *assignment);

// Whether a file of this name, in any folder and letter case, is replaced by a provided one.
bool project_provides(const Assignment *assignment, const char *name);

// Fails if handing out the skeleton would give away the solution.
bool project_check_skeleton(const Assignment *assignment, Failure *failure);
