/* Lines and inlined frames from addr2line. */
#pragma once

#include "explain/sites.h"

/* For the sites, in order, that are in the side's own files and have debugging data. */
void symbolizer_add_lines(toolbox *tools, code_sites sites);
