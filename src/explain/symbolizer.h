/* Lines and inlined frames from addr2line, and C++ names from c++filt. */
#pragma once

#include "explain/sites.h"

/* For the sites, in order, that are in the side's own files and have debugging data. */
void symbolizer_add_lines(toolbox *tools, code_sites sites);

/* Maps those that are mangled to their names. */
NEVER_NULL names *symbolizer_demangle(toolbox *tools, strings symbols);
