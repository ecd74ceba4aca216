/* C++ symbols as their authors wrote them, from binutils' c++filt. */
#pragma once

#include "util/fault.h"
#include "util/names.h"

/* Maps each of `symbols` that is mangled to its signature. On a failure, some or all are left out.
 */
bool demangle(pool *memory, strings symbols, double timeout_us, names *signatures, fault *error);
