// Mangled names and inlined lines, as the program's author knows them.
#ifndef VGPU_EXEC_NAMES_H
#define VGPU_EXEC_NAMES_H

#include "protocol/findings.h"
#include "ptx/module.h"

// Without parameters, scopes or long template arguments: "tile", "scan<256>".
const char *vgpu_demangle(ptx_module *module, const char *mangled);

// The innermost line that is not in a toolkit or system header; unknown if there is none.
vgpu_place vgpu_own_place(const ptx_module *module, const ptx_location *location);

bool vgpu_in_library(const ptx_module *module, const ptx_location *location);

// The type of a kernel's parameter, such as "Range const&"; NULL if its name does not say. Free it.
char *vgpu_parameter_type(const char *mangled, uint32_t number);

#endif
