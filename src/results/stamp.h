/* Writes a program's provenance file during its build. */
#pragma once

#include "util/fault.h"

/* `spec` is the file of key=value lines that cmake/MyelinProvenance.cmake generates. The
 * provenance file is rewritten only when it changes. */
bool stamp_program(pool *memory, const char *spec, fault *error);
