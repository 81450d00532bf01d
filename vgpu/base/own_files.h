// The one rule for whose file a line is in, for host code and device code alike. It only chooses
// the line that a finding names, and never whether there is a finding.
#ifndef VGPU_BASE_OWN_FILES_H
#define VGPU_BASE_OWN_FILES_H

#include <stdbool.h>

// False for NULL, and for a file of the toolkit, the compiler, the system or wb.
bool vgpu_is_own_file(const char *path);

#endif
